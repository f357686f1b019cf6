"""The conversion subject, partitioned by market."""
