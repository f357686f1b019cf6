"""Prices, supply and demand by neighbourhood, snapshot by snapshot."""
