"""Late bookings: how much of each day is known so far."""
