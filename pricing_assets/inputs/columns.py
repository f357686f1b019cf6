"""The reasons of rows that repeat a key with the same values, and with others."""

DUPLICATE = "duplicate row"
CONFLICT = "conflicting duplicate"
