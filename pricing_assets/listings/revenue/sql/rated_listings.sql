-- The modelled listings with the rate at which their nights are valued. A placeholder is no price.
WITH flags AS (
    SELECT listing_id,
           bool_or(reason = 'placeholder') AS is_placeholder,
           bool_or(reason = 'far_away') AS is_far_away
    FROM listing_outliers
    GROUP BY listing_id
)

SELECT
    {columns},
    if(is_placeholder, NULL, listings.price) AS price,
    coalesce(if(is_placeholder, NULL, listings.price), recommended_price) AS nightly_rate,
    recommended_price,
    price_low,
    price_high,
    is_far_away IS NOT true AS is_in_region
FROM modelled_listings AS listings
JOIN price_estimates USING (listing_id)
LEFT JOIN flags USING (listing_id)
ORDER BY listing_id
