"""Listing prices and conversion forecasts as Dagster assets in DuckDB."""
