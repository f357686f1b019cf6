"""What a booking is worth, and what to bid for a click."""
