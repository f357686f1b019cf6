"""Dagster wiring: assets, checks, jobs and automation."""
