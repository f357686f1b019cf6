"""Listings whose location or price would mislead a model."""
