SELECT
    listing_id,
    host_id,
    neighbourhood,
    room_type,
    price,
    recommended_price,
    price_low,
    price_high,
    price_bin,
    CASE
        WHEN price < price_low THEN 'under'
        WHEN price > price_high THEN 'over'
        WHEN price IS NOT NULL THEN 'fair'
    END AS position,
    round(100 * (price / nullif(recommended_price, 0) - 1), 1) AS gap_pct,
    reasons
FROM modelled_listings
JOIN price_estimates USING (listing_id)
LEFT JOIN bin_predictions USING (listing_id)
ORDER BY listing_id
