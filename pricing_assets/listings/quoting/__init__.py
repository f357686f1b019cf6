"""Pricing a place, or a change to a listing, from a city's stored models."""
