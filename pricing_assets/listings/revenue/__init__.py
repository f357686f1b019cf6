"""Occupancy and revenue."""
