"""`pricing report`: one self-contained page to hand to an owner or a client."""
