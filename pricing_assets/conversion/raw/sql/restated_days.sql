-- The days of these exports, each with its version in the export before.
SELECT
    date,
    arrival,
    digest,
    lag(digest) OVER (PARTITION BY source, platform, date ORDER BY arrival) AS digest_before,
    max(date) OVER (PARTITION BY arrival) AS last_date
FROM counted_days
WHERE role IN ('export', 're-export') AND NOT is_stray
QUALIFY digest <> digest_before AND list_contains($arrivals::INTEGER[], arrival)
