"""The week ahead, and how good such weeks have been."""
