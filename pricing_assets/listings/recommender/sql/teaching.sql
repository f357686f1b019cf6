-- Every modelled listing, and whether the recommender learns from its price.
WITH untrusted AS (
    SELECT listing_id
    FROM listing_outliers
    WHERE is_removed AND NOT list_contains($trusted::VARCHAR[], reason)
),

taught AS (
    SELECT listing_id FROM cleaned_listings
    UNION
    (SELECT listing_id FROM listing_outliers EXCEPT SELECT listing_id FROM untrusted)
)

SELECT modelled_listings.*, taught.listing_id IS NOT NULL AS is_taught
FROM modelled_listings
LEFT JOIN taught USING (listing_id)
ORDER BY listing_id
