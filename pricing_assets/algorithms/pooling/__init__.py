"""Pooled conversion rates: a logistic mixed model that forgets at a learned speed."""
