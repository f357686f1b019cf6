"""The window of metrics that all models work on."""
