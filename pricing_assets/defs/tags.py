"""The tags on runs."""

PARTITION = "dagster/partition"
SUBJECT = "pricing/subject"
"""Marks a run as ours, among those of other code locations."""
QUEUE_KEY = "pricing/partition"
"""The subject and partition. The queue starts one run at a time for each value."""
TRIGGER = "pricing/trigger"
"""On runs that rebuild only what is stale. Others, and re-executions, rebuild what they select."""
AUTOMATION, COMMAND = "automation", "command"
FORCED = "pricing/force"
"""Read every file and build every step again."""

INPUTS = "pricing/inputs"
"""A digest of the files, settings and code that the run found."""
TABLES = "pricing/tables"
"""A digest of the tables that the run found, or left if it got that far."""

REFUSED = "pricing/refused"
"""The run failed on its files or on `pricing.toml`, so another would fail the same way.

It holds the run's own id, because a re-execution inherits its parent's tags.
"""
