WITH removed AS (
    SELECT listing_id FROM listing_outliers WHERE is_removed
)

SELECT modelled_listings.*
FROM modelled_listings
ANTI JOIN removed USING (listing_id)
WHERE price > 0
ORDER BY listing_id
