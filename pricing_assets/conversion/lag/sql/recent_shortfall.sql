-- The bookings of each day from $first_day on, as a share of what its clicks would have brought in
-- the fortnight before. Pairs, hotels and advertisers that do far worse than the rest are left out:
-- those are breaks, and say nothing about the day.
WITH earlier AS (
    SELECT hotel_id, advertiser_id, sum(n_clickouts) AS clicks, sum(n_bookings) AS bookings
    FROM conversion_history
    WHERE date BETWEEN $first_day::DATE - 14 AND $first_day::DATE - 1
    GROUP BY hotel_id, advertiser_id
),

market AS (
    SELECT (sum(bookings) + 0.5) / (sum(clicks) + 1) AS rate FROM earlier
),

by_pair AS (
    SELECT
        date,
        hotel_id,
        advertiser_id,
        n_bookings AS actual,
        n_clickouts * (coalesce(bookings, 0) + 3) / (coalesce(clicks, 0) + 3 / rate) AS expected
    FROM conversion_history
    LEFT JOIN earlier USING (hotel_id, advertiser_id)
    CROSS JOIN market
    WHERE date >= $first_day AND n_clickouts > 0
),

by_day AS (
    SELECT date, sum(actual) / sum(expected) AS day_share FROM by_pair GROUP BY date
),

broken AS (
    SELECT date, hotel_id, advertiser_id, sum(expected * day_share) AS due
    FROM by_pair JOIN by_day USING (date)
    GROUP BY GROUPING SETS ((date, hotel_id), (date, advertiser_id), (date, hotel_id, advertiser_id))
    HAVING sum(actual) < least(due / 2, due - 2.5 * sqrt(due))
),

broken_pairs AS (
    SELECT date, hotel_id, advertiser_id FROM broken
    UNION ALL
    SELECT date, hotel_id, advertiser_id FROM by_pair
    SEMI JOIN (FROM broken WHERE advertiser_id IS NULL) USING (date, hotel_id)
    UNION ALL
    SELECT date, hotel_id, advertiser_id FROM by_pair
    SEMI JOIN (FROM broken WHERE hotel_id IS NULL) USING (date, advertiser_id)
)

SELECT
    date,
    round(sum(actual) / sum(expected), 6) AS share,
    -- Counting noise, and each pair's own drift, which matters where a few pairs are the market.
    round((sum(expected) + 0.05 * sum(expected ** 2)) / sum(expected) ** 2, 9) AS variance
FROM by_pair
ANTI JOIN broken_pairs USING (date, hotel_id, advertiser_id)
GROUP BY date
