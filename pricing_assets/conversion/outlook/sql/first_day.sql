SELECT
    forecast.*,
    recent_cpc * (SELECT spend_correction FROM bid_terms) AS cpc,
    booking_value,
    pooled_c2b_pct,
    pooled_log_odds_sd,
    -- What forgetting adds each day to the variance of the pair's own log-odds.
    greatest(pooled_log_odds_sd ** 2 - day_sd ** 2 - market_sd ** 2, 0)
        * (1 / greatest(daily_retention, 0.5) - 1) AS daily_variance
FROM conversion_forecast AS forecast
JOIN lag_features USING (hotel_id, advertiser_id)
JOIN pooling_days USING (date)
LEFT JOIN bid_plan USING (hotel_id, advertiser_id)
WHERE lag_features.date = $day AND forecast.forecast_date = $day
ORDER BY hotel_id, advertiser_id
