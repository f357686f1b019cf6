WITH overridden AS (
    SELECT
        listing_id,
        list(date ORDER BY date) AS override_dates,
        list(price ORDER BY date) AS override_prices,
        list(minimum_nights ORDER BY date) AS override_stays
    FROM overrides
    GROUP BY listing_id
)

SELECT
    listings.* EXCLUDE (let_type, own_stay, usual_stay),
    advised_price AS base_price,
    host_min_price AS min_price,
    host_max_price AS max_price,
    recommended_price AS market_base,
    price_low AS market_low,
    price_high AS market_high,
    pace_factors,
    overridden.* EXCLUDE (listing_id)
FROM listings
JOIN price_recommendations USING (listing_id)
LEFT JOIN pace USING (listing_id)
LEFT JOIN overridden USING (listing_id)
ORDER BY listing_id
