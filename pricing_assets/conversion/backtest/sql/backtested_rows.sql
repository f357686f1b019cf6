SELECT
    lag_features.*,
    click_dispersion,
    pooling_days.market_c2b_pct,
    n_active_days = 0 AS is_new_pair,
    history.n_clickouts,
    history.n_bookings,
    known_share
FROM lag_features
JOIN conversion_history AS history USING (date, hotel_id, advertiser_id)
JOIN pooling_days USING (date)
JOIN conversion_days USING (date)
WHERE date BETWEEN $first AND $last AND list_contains($days, date)
    AND history.n_clickouts > 0 AND NOT is_partial
