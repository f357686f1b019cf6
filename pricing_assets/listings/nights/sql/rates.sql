-- The nights that are not known to be closed, with like nights in a row as one.
WITH nights AS (
    SELECT
        listing_id, date, recommended_price AS price, minimum_nights,
        date - row_number() OVER (
            PARTITION BY listing_id, recommended_price, minimum_nights ORDER BY date
        )::INTEGER AS run
    FROM nightly_prices
    WHERE is_available IS NOT false AND listing_id IN (
        SELECT listing_id FROM price_recommendations WHERE $host::VARCHAR IS NULL OR host_id = $host
    )
)

SELECT listing_id, min(date) AS first_date, max(date) AS last_date, price, minimum_nights
FROM nights
GROUP BY listing_id, price, minimum_nights, run
ORDER BY listing_id, first_date
