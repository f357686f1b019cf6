-- Deliveries from formats 1 and 2 keep their effect. They were compared with their own file's last
-- version or else, from format 2 on, with their series. See migrated_rows.sql for single rows.
WITH sent AS (
    SELECT
        date, digest, arrival, batch, source, series,
        lag(digest) OVER in_file AS last_version,
        lead(digest) OVER in_file AS next_version
    FROM metric_file_days
    JOIN deliveries USING (content)
    WHERE series IS NOT NULL AND role IN ('export', 're-export', 'fix')
    WINDOW in_file AS (PARTITION BY date, file_id ORDER BY arrival)
    QUALIFY digest IS DISTINCT FROM last_version
)

SELECT
    date,
    arrival,
    batch = 0 OR last_version IS NOT NULL
    OR digest IS DISTINCT FROM lag(if(last_version IS NULL, digest, NULL)) OVER in_series AS is_new
FROM sent
WINDOW in_series AS (PARTITION BY date, source, series ORDER BY arrival)
QUALIFY is_new OR next_version IS NOT NULL
