"""Listings files to typed rows."""
