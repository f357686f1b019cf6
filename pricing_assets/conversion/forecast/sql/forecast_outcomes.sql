WITH forecasts AS (
    SELECT forecast_date AS date, hotel_id, advertiser_id, c2b_pct / 100 AS rate
    FROM conversion_forecast
    WHERE forecast_date >= $first_day
),

scored AS (
    SELECT date, n_clickouts, n_bookings, rate, shrunk_c2b_pct::DOUBLE / 100 AS baseline
    FROM forecasts
    JOIN conversion_history USING (date, hotel_id, advertiser_id)
    JOIN lag_features USING (date, hotel_id, advertiser_id)
    WHERE n_clickouts > 0
        -- The window's first day has no past to take a baseline from, so it keeps its score.
        AND (baseline IS NOT NULL OR date NOT IN (SELECT forecast_date FROM forecast_outcomes))
)

-- Rounding hides the order in which threads happened to add.
SELECT
    date AS forecast_date,
    count(*) AS n_pairs,
    sum(n_clickouts) AS n_clickouts,
    sum(n_bookings) AS n_bookings,
    round(sum(n_clickouts * rate), 4) AS forecast_bookings,
    round(sum(log_loss(rate, n_bookings, n_clickouts)) / sum(n_clickouts), 9) AS log_loss,
    round(sum(log_loss(baseline, n_bookings, n_clickouts)) / sum(n_clickouts), 9)
        AS baseline_log_loss
FROM scored
GROUP BY date
