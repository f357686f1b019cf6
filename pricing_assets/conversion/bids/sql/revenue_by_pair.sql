-- Each pair's revenue and bookings in the window, then a row without any for each hotel and for a
-- hotel that has not been seen. Recent days count for more, as prices follow the season.
WITH valued AS (
    SELECT
        date,
        hotel_id,
        advertiser_id,
        n_bookings,
        revenue,
        -- Refunds lower the mean, but are no part of the scatter.
        CASE WHEN n_bookings > 0 AND revenue >= 0 THEN n_bookings END AS sales,
        0.5 ** (($day::DATE - date) / $half_life) AS weight
    FROM raw_metrics
    WHERE date BETWEEN (SELECT min(date) FROM pooling_days) AND $day::DATE - 1
        AND revenue IS NOT NULL AND (n_bookings <> 0 OR revenue <> 0)
),

-- As decimals, or the threads would decide the last digit of a sum. No real revenue nears the cap.
sums AS (
    SELECT
        hotel_id,
        advertiser_id,
        count(sales) AS n_days,
        sum((weight * n_bookings)::DECIMAL(38, 12))::DOUBLE AS bookings,
        sum((weight * revenue)::DECIMAL(38, 12))::DOUBLE AS revenue,
        sum(sales::DECIMAL(38, 12))::DOUBLE AS sales,
        sum((revenue * sign(sales))::DECIMAL(38, 12))::DOUBLE AS sold_for,
        sum((least(revenue ** 2 / sales, 1e22) * sign(sales))::DECIMAL(38, 12))::DOUBLE AS squares
    FROM valued
    GROUP BY hotel_id, advertiser_id
),

by_pair AS (
    SELECT
        hotel_id,
        advertiser_id,
        greatest(bookings, 0) AS bookings,
        greatest(revenue, 0) AS revenue,
        -- The scatter of a single booking's value around the pair's mean, relative to that mean.
        greatest(n_days - 1, 0) AS degrees,
        round(squares / nullif(sold_for / sales, 0) ** 2 - sales, 6) AS scatter
    FROM sums
),

pairs AS (
    SELECT hotel_id, advertiser_id FROM conversion_forecast WHERE forecast_date = $day
),

wanted AS (
    SELECT hotel_id, advertiser_id FROM pairs
    UNION SELECT hotel_id, NULL FROM pairs
    UNION SELECT hotel_id, NULL FROM raw_hotels
    UNION SELECT NULL, NULL
)

SELECT
    hotel_id,
    advertiser_id,
    stars,
    nullif(greatest(booking_value, 0), 0) AS stated_value,
    coalesce(bookings, 0) AS bookings,
    coalesce(revenue, 0) AS revenue,
    degrees,
    scatter
FROM wanted
LEFT JOIN by_pair USING (hotel_id, advertiser_id)
LEFT JOIN raw_hotels USING (hotel_id)
ORDER BY hotel_id, advertiser_id
