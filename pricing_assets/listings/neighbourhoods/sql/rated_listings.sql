-- The table `observed`, with the rate at which each listing's nights are valued. Without a price,
-- that is its last one, or else its like's median.
WITH carried AS (
    SELECT
        *,
        last_value(price IGNORE NULLS) OVER (PARTITION BY listing_id ORDER BY snapshot_date)
            AS last_rate
    FROM observed
)

SELECT
    *,
    coalesce(
        last_rate,
        median(last_rate) OVER (PARTITION BY snapshot_date, room_type, let_type, neighbourhood),
        median(last_rate) OVER (PARTITION BY snapshot_date, room_type, let_type)
    ) AS rate
FROM carried
