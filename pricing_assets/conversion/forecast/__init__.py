"""The next day's forecast, and how earlier ones turned out."""
