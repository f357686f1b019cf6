"""What a place should ask per night, how sure that is, and why."""
