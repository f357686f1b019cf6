-- A hash of the ids picks a large day's rows, so the sample ignores row order and bookings.
WITH sampled AS (
    SELECT
        date,
        hotel_id,
        advertiser_id,
        greatest(history.n_clickouts * known_share, history.n_bookings) AS exposure,
        history.n_bookings
    FROM conversion_history AS history
    JOIN conversion_days USING (date)
    WHERE date >= $first_day AND list_contains($days::DATE[], date)
        AND history.n_clickouts > 0 AND NOT is_partial
    QUALIFY row_number() OVER (
        PARTITION BY date ORDER BY hash(date, hotel_id, advertiser_id)
    ) <= $rows_per_day
),

-- A break teaches nothing about sound days. After the day that opens it, break_factor marks it.
sound AS (
    SELECT sampled.*
    FROM sampled
    ANTI JOIN (FROM conversion_breaks WHERE kind = 'lost_bookings') AS breaks
        ON breaks.opened_on = sampled.date
        AND coalesce(breaks.hotel_id = sampled.hotel_id, true)
        AND coalesce(breaks.advertiser_id = sampled.advertiser_id, true)
)

SELECT lag_features.*, click_dispersion, exposure, n_bookings, digest || $rows_per_day::INTEGER AS digest
FROM lag_features
JOIN sound USING (date, hotel_id, advertiser_id)
JOIN pooling_days USING (date)
JOIN replayed_days USING (date)
WHERE date >= $first_day AND break_factor = 1
