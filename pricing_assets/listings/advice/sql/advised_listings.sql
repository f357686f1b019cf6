SELECT
    {columns},
    {let_type} AS let_type,
    price,
    listing_id IN ({placeholder_ids}) AS is_placeholder,
    false AS is_untried,
    recommended_price, price_low, price_high, reasons, expected_nights,
    listing_id IN (SELECT listing_id FROM bin_predictions) AS has_bins
FROM ({booked_listings})
JOIN price_estimates USING (listing_id)
LEFT JOIN listing_revenue USING (listing_id)
ORDER BY listing_id
