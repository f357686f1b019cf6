# The Dagster instance of every home. `dagster dev` reads it through the link in the repository root.
telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    tag_concurrency_limits:
      - key: pricing/partition
        value:
          applyLimitPerUniqueValue: true
        limit: 1
# A run whose process died is run again. One that failed on its input is not.
run_retries:
  enabled: true
  retry_on_asset_or_op_failure: false
run_monitoring:
  enabled: true
  start_timeout_seconds: 300
  poll_interval_seconds: 30
retention:
  schedule:
    purge_after_days: 90
  sensor:
    purge_after_days:
      skipped: 1
      failure: 30
      success: 90
# Keeps each run's events, which the UI has, out of the daemon's log file.
python_logs:
  python_log_level: INFO
