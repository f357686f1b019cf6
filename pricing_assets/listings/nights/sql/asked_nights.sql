-- The open, priced nights of the listings in `sampled`, which has their traits.
SELECT
    '' AS city,
    sampled.*,
    recommended_price AS market_base,
    price_low AS market_low,
    price_high AS market_high,
    (SELECT first_date FROM nightly_rules) AS today,
    first_date + unnest(range(last_date - first_date + 1))::INTEGER AS date,
    price
FROM raw_calendar
JOIN sampled USING (listing_id)
JOIN price_estimates USING (listing_id)
WHERE snapshot_date = $day AND is_available AND price > 0 AND price_low > 0
