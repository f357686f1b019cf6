-- The table `observed`, with the rate at which each listing's nights are valued: that of
-- revenue_estimates in the newest snapshot, and otherwise its price carried through the season.
-- Without a price it is its last rate, or else its like's median.
WITH carried AS (
    SELECT
        observed.*,
        last_value(coalesce(nightly_rate, year_price) IGNORE NULLS)
            OVER (PARTITION BY observed.listing_id ORDER BY snapshot_date) AS last_rate
    FROM observed
    LEFT JOIN revenue_estimates AS estimates
        ON estimates.listing_id = observed.listing_id
        AND snapshot_date = (SELECT max(snapshot_date) FROM observed)
)

SELECT
    *,
    coalesce(
        last_rate,
        median(last_rate) OVER (PARTITION BY snapshot_date, room_type, let_type, neighbourhood),
        median(last_rate) OVER (PARTITION BY snapshot_date, room_type, let_type)
    ) AS rate
FROM carried
