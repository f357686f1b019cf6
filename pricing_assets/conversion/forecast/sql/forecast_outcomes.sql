WITH forecasts AS (
    SELECT forecast_date AS date, hotel_id, advertiser_id, c2b_pct / 100 AS rate
    FROM conversion_forecast
    ANTI JOIN (FROM forecast_terms WHERE is_trial) USING (forecast_date)
    WHERE forecast_date >= $first_day
),

scored AS (
    SELECT
        date,
        history.n_clickouts,
        history.n_bookings,
        known_share,
        greatest(history.n_clickouts * known_share, history.n_bookings) AS exposure,
        rate,
        shrunk_c2b_pct::DOUBLE / 100 AS baseline
    FROM forecasts
    JOIN conversion_history AS history USING (date, hotel_id, advertiser_id)
    JOIN lag_features USING (date, hotel_id, advertiser_id)
    JOIN conversion_days USING (date)
    WHERE history.n_clickouts > 0 AND NOT is_partial
        -- The window's first day has no past to take a baseline from, so it keeps its score.
        AND (baseline IS NOT NULL OR date NOT IN (SELECT forecast_date FROM forecast_outcomes))
)

-- Rounding hides the order in which threads happened to add.
SELECT
    date AS forecast_date,
    count(*) AS n_pairs,
    sum(n_clickouts) AS n_clickouts,
    round(sum(n_bookings), 6) AS n_bookings,
    round(sum(n_clickouts * known_share * rate), 4) AS forecast_bookings,
    round(sum(log_loss(rate, n_bookings, exposure)) / sum(exposure), 9) AS log_loss,
    round(sum(log_loss(baseline, n_bookings, exposure)) / sum(exposure), 9)
        AS baseline_log_loss,
    max(known_share) AS known_share
FROM scored
GROUP BY date
