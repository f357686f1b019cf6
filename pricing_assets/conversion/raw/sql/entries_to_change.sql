-- The versions of these days that metric_entries lacks, and those that it no longer needs.
WITH wanted AS (
    SELECT DISTINCT days.digest
    FROM metric_file_days AS days
    JOIN day_states USING (date)
    WHERE date IN (SELECT unnest($days)) AND sole_digest IS NULL
),

stored AS (
    SELECT DISTINCT digest
    FROM metric_entries
    WHERE date BETWEEN $first AND $last AND date IN (SELECT unnest($days))
)

SELECT digest, wanted.digest IS NOT NULL AS is_wanted
FROM wanted
FULL JOIN stored USING (digest)
WHERE wanted.digest IS NULL OR stored.digest IS NULL
