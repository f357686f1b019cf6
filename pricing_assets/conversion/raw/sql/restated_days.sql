-- The days of these exports, each with the earlier version that is nearest in clickouts. A renaming
-- leaves those as they were, and the version just before may be another account's.
WITH exported AS (
    SELECT date, source, arrival, digest, n_clickouts
    FROM counted_days
    JOIN (SELECT DISTINCT digest, n_clickouts FROM metric_file_days) USING (digest)
    WHERE role IN ('export', 're-export') AND NOT is_stray
),

chosen AS (
    SELECT *, max(date) OVER (PARTITION BY arrival) AS last_date
    FROM exported
    WHERE list_contains($arrivals::INTEGER[], arrival)
)

SELECT
    date, chosen.arrival, chosen.digest, last_date,
    arg_min(earlier.digest, (abs(earlier.n_clickouts - chosen.n_clickouts), -earlier.arrival))
        AS digest_before
FROM chosen
JOIN exported AS earlier USING (source, date)
WHERE earlier.arrival < chosen.arrival
GROUP BY date, chosen.arrival, chosen.digest, last_date
HAVING chosen.digest <> digest_before
