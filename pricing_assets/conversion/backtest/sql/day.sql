SELECT
    lag_features.*,
    click_dispersion,
    pooling_days.market_c2b_pct,
    n_active_days = 0 AS is_new_pair,
    n_clickouts,
    n_bookings
FROM lag_features
JOIN conversion_history USING (date, hotel_id, advertiser_id)
JOIN pooling_days USING (date)
WHERE date = $day AND n_clickouts > 0
ORDER BY hotel_id, advertiser_id
