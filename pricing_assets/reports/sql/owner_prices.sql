SELECT
    listing_id, date, recommended_price, recommended_price / base_price AS factor, is_available,
    is_event, minimum_nights
FROM nightly_prices
WHERE listing_id IN (SELECT unnest($ids::VARCHAR[]))
QUALIFY row_number() OVER (PARTITION BY listing_id ORDER BY date) <= $n
ORDER BY listing_id, date
