-- A hash of all that each day follows from.
WITH stored AS (
    SELECT date, list_sort(list(DISTINCT digest)) AS digests
    FROM metric_file_days
    GROUP BY date
),

counted AS (
    SELECT
        date,
        count(*) AS n_deliveries,
        min(first_row) AS first_row,
        bool_or(is_stray) AS is_stray,
        sum(hash(hash(counted_days))) AS deliveries
    FROM counted_days
    GROUP BY date
),

renamed AS (
    SELECT date, sum(hash(hash(renamed_ids))) AS renames
    FROM stored
    JOIN renamed_ids ON date <= last_date
    GROUP BY date
)

SELECT
    date,
    hash(digests, deliveries, renames) AS digest,
    if(len(digests) = 1 AND n_deliveries = 1 AND NOT is_stray AND renames IS NULL, digests[1], NULL)
        AS sole_digest,
    first_row
FROM stored
LEFT JOIN counted USING (date)
LEFT JOIN renamed USING (date)
