"""Hotels and metrics files to typed rows."""
