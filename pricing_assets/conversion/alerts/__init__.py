"""Alerts: the breaks that were found, in words, each under a lasting id."""
