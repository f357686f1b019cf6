"""What was known of each pair before each day: lags and pooled rates."""
