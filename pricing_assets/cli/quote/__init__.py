"""`pricing quote`."""
