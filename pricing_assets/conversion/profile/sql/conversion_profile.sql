-- The rows of one dimension, whose name, expression and table of profile_sums.sql are filled in.
WITH by_hotel AS (
    SELECT
        {level} AS level,
        any_value(rating) AS rating,
        any_value(n_reviews) AS n_reviews,
        sum(COLUMNS('n_rows|n_zeros|clicks|bookings|rates'))
    FROM {sums}
    LEFT JOIN raw_hotels USING (hotel_id)
    GROUP BY level, hotel_id
),

by_level AS (
    SELECT
        level,
        count(*) AS n_hotels,
        avg(rating) AS rating,
        avg(n_reviews) AS n_reviews,
        sum(COLUMNS('n_rows|n_zeros|clicks|bookings|rates'))
    FROM by_hotel
    GROUP BY level
)

-- Rounding hides the order in which rows were added.
SELECT
    '{dimension}' AS dimension,
    level::VARCHAR AS level,
    n_rows,
    n_hotels,
    clicks AS n_clickouts,
    round(bookings, 6) AS n_bookings,
    100 * n_bookings / clicks AS c2b_pct,
    clicks / n_rows AS n_clickouts_mean,
    sample_sd(clicks, clicks_squared, n_rows) AS n_clickouts_sd,
    n_bookings / n_rows AS n_bookings_mean,
    sample_sd(bookings, bookings_squared, n_rows) AS n_bookings_sd,
    round(rates / n_rows, 6) AS c2b_pct_mean,
    sample_sd(rates, rates_squared, n_rows) AS c2b_pct_sd,
    n_zeros / n_rows AS zero_share,
    round(rating, 6) AS rating_mean,
    round(n_reviews, 6) AS n_reviews_mean
FROM by_level
