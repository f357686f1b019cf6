-- Each raw row of the modelled snapshot must have exactly one fate, and each fate a raw row.
WITH snapshot_rows AS (
    SELECT snapshot_date, source_row, listing_id
    FROM raw_listings
    WHERE snapshot_date = (SELECT max(snapshot_date) FROM modelled_listings)
),

not_rejected AS (
    SELECT listing_id, count(*) AS n_rows
    FROM snapshot_rows
    ANTI JOIN rejected_listings USING (snapshot_date, source_row)
    GROUP BY listing_id
),

fates AS (
    SELECT listing_id, count(*) AS n_fates
    FROM (
        SELECT listing_id FROM cleaned_listings
        UNION ALL
        SELECT DISTINCT listing_id FROM listing_outliers WHERE is_removed
    )
    GROUP BY listing_id
)

SELECT sum(abs(coalesce(n_rows, 0) - coalesce(n_fates, 0))), 'One is listing ' || min(listing_id)
FROM not_rejected
FULL JOIN fates USING (listing_id)
WHERE n_rows IS DISTINCT FROM n_fates
