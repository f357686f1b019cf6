-- Every modelled listing, and whether the recommender learns from its price.
-- A placeholder counts as no price.
WITH verdicts AS (
    SELECT
        listing_id,
        bool_or(reason = $placeholder) AS is_placeholder,
        bool_and(list_contains($trusted::VARCHAR[], reason)) FILTER (is_removed) AS is_trusted
    FROM listing_outliers
    GROUP BY listing_id
)

SELECT
    modelled_listings.* REPLACE (if(is_placeholder, NULL, price) AS price),
    listing_id IN (SELECT listing_id FROM cleaned_listings)
        OR coalesce(is_trusted, false) AS is_training
FROM modelled_listings
LEFT JOIN verdicts USING (listing_id)
ORDER BY listing_id
