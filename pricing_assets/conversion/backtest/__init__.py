"""Past days forecast as production would have, and their scores."""
