"""Descriptive statistics of a market."""
