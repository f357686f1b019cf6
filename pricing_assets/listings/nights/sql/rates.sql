-- The nights from $first that are not known to be closed, with like nights in a row as one.
-- A listing without a price of its own has only those that its host has priced.
WITH host_priced AS (
    SELECT listing_id, date
    FROM (
        SELECT listing_id, unnest(override_dates) AS date, unnest(override_prices) AS price
        FROM nightly_bases
    )
    WHERE price IS NOT NULL
),

nights AS (
    SELECT
        listing_id, date, recommended_price AS price, minimum_nights,
        date - row_number() OVER (
            PARTITION BY listing_id, recommended_price, minimum_nights ORDER BY date
        )::INTEGER AS run
    FROM nightly_prices
    WHERE is_available IS NOT false AND date >= $first
        AND listing_id IN (SELECT listing_id FROM listings)
        AND (
            listing_id IN (SELECT listing_id FROM listings WHERE has_price)
            OR (listing_id, date) IN (SELECT (listing_id, date) FROM host_priced)
        )
)

SELECT listing_id, min(date) AS first_date, max(date) AS last_date, price, minimum_nights
FROM nights
GROUP BY listing_id, price, minimum_nights, run
ORDER BY listing_id, first_date
