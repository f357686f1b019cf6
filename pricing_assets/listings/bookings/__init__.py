"""A host's own reservations: how each unit is doing, and what it will still sell."""
