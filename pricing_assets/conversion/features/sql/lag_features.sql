-- pair_days holds each pair's outcomes and pooled rates by day; pairs gives the ids of its codes.
WITH calendar AS (
    -- The share known of each of the three days before; NULL if the day is missing or partial.
    SELECT
        today.date,
        today.market_c2b_pct::DOUBLE AS market_c2b_pct,
        max(known_share) FILTER (earlier.date = today.date - 1) AS share_1,
        max(known_share) FILTER (earlier.date = today.date - 2) AS share_2,
        max(known_share) FILTER (earlier.date = today.date - 3) AS share_3
    FROM pooling_days AS today
    LEFT JOIN conversion_days AS earlier
        ON earlier.date BETWEEN today.date - 3 AND today.date - 1 AND NOT is_partial
    GROUP BY today.date, today.market_c2b_pct
),

weights AS (
    SELECT date, CASE WHEN NOT is_partial THEN known_share END AS share FROM conversion_days
),

earlier_rows AS (
    SELECT
        *,
        date - lag(date, 1) OVER days AS age_a,
        date - lag(date, 2) OVER days AS age_b,
        date - lag(date, 3) OVER days AS age_c,
        lag(n_clickouts, 1) OVER days AS clicks_a,
        lag(n_clickouts, 2) OVER days AS clicks_b,
        lag(n_clickouts, 3) OVER days AS clicks_c,
        lag(n_bookings, 1) OVER days AS bookings_a,
        lag(n_bookings, 2) OVER days AS bookings_b,
        lag(n_bookings, 3) OVER days AS bookings_c,
        count(nullif(n_clickouts * share, 0)) OVER past AS n_active_days,
        count(nullif(n_bookings * share, 0)) OVER past AS n_booked_days,
        sum(greatest(n_clickouts * share, n_bookings * sign(share))) OVER past AS past_clicks,
        sum(n_bookings * sign(share)) OVER past AS past_bookings
    FROM pair_days
    LEFT JOIN weights USING (date)
    WINDOW
        days AS (PARTITION BY pair ORDER BY date),
        past AS (PARTITION BY pair ORDER BY date ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
),

-- The three days before are among the three rows before, wherever the pair has a row for them.
earlier_days AS (
    SELECT
        *,
        CASE 1 WHEN age_a THEN clicks_a ELSE 0 END * sign(share_1) AS clicks_1,
        CASE 2 WHEN age_a THEN clicks_a WHEN age_b THEN clicks_b ELSE 0 END
            * sign(share_2) AS clicks_2,
        CASE 3 WHEN age_a THEN clicks_a WHEN age_b THEN clicks_b WHEN age_c THEN clicks_c
            ELSE 0 END * sign(share_3) AS clicks_3,
        CASE 1 WHEN age_a THEN bookings_a ELSE 0 END / share_1 AS bookings_1,
        CASE 2 WHEN age_a THEN bookings_a WHEN age_b THEN bookings_b ELSE 0 END
            / share_2 AS bookings_2,
        CASE 3 WHEN age_a THEN bookings_a WHEN age_b THEN bookings_b WHEN age_c THEN bookings_c
            ELSE 0 END / share_3 AS bookings_3,
        100 * bookings_1 / nullif(clicks_1, 0) AS rate_1,
        100 * bookings_2 / nullif(clicks_2, 0) AS rate_2,
        100 * bookings_3 / nullif(clicks_3, 0) AS rate_3
    FROM earlier_rows
    JOIN calendar USING (date)
)

SELECT
    date,
    hotel_id,
    advertiser_id,
    isodow(date) AS weekday,
    stars,
    n_reviews,
    rating,
    city_id,
    clicks_1 AS n_clickouts_lag_1d,
    list_avg([clicks_1, clicks_2, clicks_3]) AS n_clickouts_lag_3d_mean,
    list_stddev_samp([clicks_1, clicks_2, clicks_3]) AS n_clickouts_lag_3d_sd,
    (clicks_1 - clicks_2) / nullif(clicks_2, 0) AS n_clickouts_lag_change,
    bookings_1 AS n_bookings_lag_1d,
    list_avg([bookings_1, bookings_2, bookings_3]) AS n_bookings_lag_3d_mean,
    list_stddev_samp([bookings_1, bookings_2, bookings_3]) AS n_bookings_lag_3d_sd,
    (bookings_1 - bookings_2) / nullif(bookings_2, 0) AS n_bookings_lag_change,
    rate_1 AS c2b_pct_lag_1d,
    list_avg([rate_1, rate_2, rate_3]) AS c2b_pct_lag_3d_mean,
    list_stddev_samp([rate_1, rate_2, rate_3]) AS c2b_pct_lag_3d_sd,
    (rate_1 - rate_2) / nullif(rate_2, 0) AS c2b_pct_lag_change,
    n_active_days,
    n_booked_days / nullif(n_active_days, 0) AS probability_of_booking,
    100 * (coalesce(past_bookings, 0) + 1) / (coalesce(past_clicks, 0) + 100 / market_c2b_pct)
        AS shrunk_c2b_pct,
    pooled_c2b_pct,
    pooled_log_odds_sd,
    hotel_c2b_pct,
    advertiser_c2b_pct,
    city_c2b_pct,
    expected_clickouts,
    clickouts_if_any,
    break_factor,
    signal_features::MAP(VARCHAR, FLOAT) AS signal_features
FROM earlier_days
JOIN pairs USING (pair)
LEFT JOIN raw_hotels USING (hotel_id)
