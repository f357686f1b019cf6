-- A hash of the ids picks a large day's rows, so the sample ignores row order and bookings.
WITH sampled AS (
    SELECT date, hotel_id, advertiser_id, n_clickouts, n_bookings
    FROM conversion_history
    WHERE date >= $first_day AND n_clickouts > 0
    QUALIFY row_number() OVER (
        PARTITION BY date ORDER BY hash(date, hotel_id, advertiser_id)
    ) <= $rows_per_day
)

SELECT lag_features.*, click_dispersion, n_clickouts, n_bookings
FROM lag_features
JOIN sampled USING (date, hotel_id, advertiser_id)
JOIN pooling_days USING (date)
WHERE pooled_c2b_pct IS NOT NULL
ORDER BY date, hotel_id, advertiser_id
