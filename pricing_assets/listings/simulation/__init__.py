"""The made-up Austin of the sample home."""
