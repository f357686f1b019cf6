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

by_pair AS (
    SELECT
        hotel_id,
        advertiser_id,
        -- In order, or the threads would decide the last digit.
        greatest(sum(weight * n_bookings ORDER BY date), 0) AS bookings,
        greatest(sum(weight * revenue ORDER BY date), 0) AS revenue,
        -- The scatter of a single booking's value around the pair's mean, relative to that mean.
        greatest(count(sales) - 1, 0) AS degrees,
        round(
            sum(revenue ** 2 / sales ORDER BY date)
                / nullif(sum(revenue * sign(sales) ORDER BY date) / sum(sales ORDER BY date), 0) ** 2
                - sum(sales ORDER BY date),
            6
        ) AS scatter
    FROM valued
    GROUP BY hotel_id, advertiser_id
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
