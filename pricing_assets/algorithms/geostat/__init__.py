"""Geostatistics on points in metres: search, variograms, kriging and simulation."""
