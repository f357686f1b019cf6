"""Price percentiles by neighbourhood, snapshot by snapshot."""
