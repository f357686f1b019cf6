"""The two XGBoost stages."""
