-- The listings of the snapshot nearest to $day, if one lies within $tolerance days of it.
WITH chosen AS (
    SELECT snapshot_date
    FROM listing_files
    WHERE is_trusted IS NOT false AND abs(snapshot_date - $day) <= $tolerance
    ORDER BY abs(snapshot_date - $day), snapshot_date
    LIMIT 1
)

SELECT DISTINCT ON (listing_id) {columns}, if(price > 0, price, NULL) AS nightly_rate
FROM raw_listings
SEMI JOIN chosen USING (snapshot_date)
WHERE listing_id IS NOT NULL
ORDER BY listing_id, source_row
