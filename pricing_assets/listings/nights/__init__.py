"""Prices by night."""
