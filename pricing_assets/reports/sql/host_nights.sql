SELECT
    listing_id, date, recommended_price,
    recommended_price / base_price AS factor,
    is_available, is_event, minimum_nights
FROM nightly_prices
WHERE listing_id IN (SELECT unnest($ids)) AND date >= $first::DATE AND date < $first::DATE + $n
ORDER BY listing_id, date
