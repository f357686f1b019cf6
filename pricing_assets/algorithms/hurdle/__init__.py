"""A hurdle of two XGBoost stages that correct a pooled rate, and its search."""
