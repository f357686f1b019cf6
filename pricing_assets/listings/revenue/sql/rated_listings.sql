-- The current listings with the rate at which their nights are valued.
WITH flags AS (
    SELECT
        listing_id,
        bool_or(reason = 'placeholder') AS is_placeholder,
        bool_or(reason = 'expensive') AS is_expensive,
        bool_or(reason = 'far_away') AS is_far_away
    FROM listing_outliers
    GROUP BY listing_id
),

-- Past guests paid neither a placeholder, nor an outlying price that is several times what such a
-- place asks: hosts set those for a festival, or to keep bookings away.
rates AS (
    SELECT
        listing_id, recommended_price, price_low, price_high,
        if(is_placeholder OR (is_expensive AND price > 3 * price_high), NULL, price) AS own_rate,
        is_far_away IS NOT true AS is_in_region
    FROM current_listings
    JOIN price_estimates USING (listing_id)
    LEFT JOIN flags USING (listing_id)
)

SELECT
    {columns},
    own_rate AS price,
    coalesce(own_rate, recommended_price) AS nightly_rate,
    recommended_price,
    price_low,
    price_high,
    is_in_region
FROM current_listings
JOIN rates USING (listing_id)
ORDER BY listing_id
