-- The bookings of each day from $first_day on, as a share of what its clicks would have brought in
-- the fortnight before. The hotel or advertiser that falls furthest short is left out if it does
-- far worse than the rest: that is a break, and says nothing about the day.
WITH earlier AS (
    SELECT hotel_id, advertiser_id, sum(n_clickouts) AS clicks, sum(n_bookings) AS bookings
    FROM conversion_history
    WHERE date BETWEEN $first_day::DATE - 14 AND $first_day::DATE - 1
    GROUP BY hotel_id, advertiser_id
),

market AS (
    SELECT (sum(bookings) + 0.5) / (sum(clicks) + 1) AS rate FROM earlier
),

by_group AS (
    SELECT
        date,
        grouping(hotel_id) AS kind,
        sum(n_bookings) AS actual,
        sum(n_clickouts * (coalesce(bookings, 0) + 3) / (coalesce(clicks, 0) + 3 / rate))
            AS expected
    FROM conversion_history
    LEFT JOIN earlier USING (hotel_id, advertiser_id)
    CROSS JOIN market
    WHERE date >= $first_day AND n_clickouts > 0
    GROUP BY GROUPING SETS ((date, hotel_id), (date, advertiser_id))
),

worst AS (
    SELECT
        date,
        actual / expected AS own_share,
        sum(expected) OVER days AS all_expected,
        sum(actual) OVER days / all_expected AS all_share,
        (sum(actual) OVER days - actual) / nullif(all_expected - expected, 0) AS others_share
    FROM by_group
    WINDOW days AS (PARTITION BY date, kind)
    QUALIFY row_number() OVER (PARTITION BY date, kind ORDER BY actual - expected, expected) = 1
)

SELECT
    date,
    max(all_expected) AS expected,
    round(max(CASE WHEN own_share < others_share / 2 THEN others_share ELSE all_share END), 6)
        AS share
FROM worst
GROUP BY date
ORDER BY date DESC
