"""What a step is, when it is stale and how it runs. Nothing here needs Dagster."""
