"""The listings subject, partitioned by city."""
