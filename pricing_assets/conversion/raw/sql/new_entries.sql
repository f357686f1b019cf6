-- The rows of the file that was just read, on those days that no other file has alike.
WITH known AS (
    SELECT digest FROM metric_file_days
    UNION ALL
    SELECT digest FROM staged_metric_file_days WHERE content <> $content
),

new_days AS (
    SELECT date, digest, first_row
    FROM staged_metric_file_days
    ANTI JOIN known USING (digest)
    WHERE content = $content
)

SELECT
    digest, date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid,
    signals, source_row - first_row AS row_offset
FROM file_rows
JOIN new_days USING (date)
