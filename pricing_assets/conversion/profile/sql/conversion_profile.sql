-- The rows of one dimension, whose name and expression are filled in.
WITH clicked AS NOT MATERIALIZED (
    SELECT *, {level} AS level, 100 * n_bookings / n_clickouts AS rate
    FROM conversion_history
    LEFT JOIN raw_hotels USING (hotel_id)
    WHERE n_clickouts > 0
),

by_row AS (
    SELECT
        level,
        count(*) AS n_rows,
        sum(n_clickouts) AS clicks,
        round(sum(n_bookings), 6) AS bookings,
        stddev_samp(n_clickouts) AS clicks_sd,
        stddev_samp(n_bookings) AS bookings_sd,
        avg(rate) AS rate_mean,
        stddev_samp(rate) AS rate_sd,
        count(*) FILTER (n_bookings = 0) AS n_zeros
    FROM clicked
    GROUP BY level
),

by_hotel AS (
    SELECT level, count(*) AS n_hotels, avg(rating) AS rating, avg(n_reviews) AS n_reviews
    FROM (SELECT DISTINCT level, hotel_id, rating, n_reviews FROM clicked)
    GROUP BY level
)

-- Rounding hides the order in which rows were added.
SELECT
    '{dimension}' AS dimension,
    level::VARCHAR AS level,
    n_rows,
    n_hotels,
    clicks AS n_clickouts,
    bookings AS n_bookings,
    100 * bookings / clicks AS c2b_pct,
    clicks / n_rows AS n_clickouts_mean,
    round(clicks_sd, 6) AS n_clickouts_sd,
    bookings / n_rows AS n_bookings_mean,
    round(bookings_sd, 6) AS n_bookings_sd,
    round(rate_mean, 6) AS c2b_pct_mean,
    round(rate_sd, 6) AS c2b_pct_sd,
    n_zeros / n_rows AS zero_share,
    round(rating, 6) AS rating_mean,
    round(n_reviews, 6) AS n_reviews_mean
FROM by_row
JOIN by_hotel USING (level)
