-- Late attribution can put bookings above clickouts, and refunds can put either figure below zero.
SELECT
    date,
    hotel_id,
    advertiser_id,
    n_clickouts,
    greatest(least(n_bookings, n_clickouts), 0) AS n_bookings,
    cost,
    CASE
        WHEN impressions IS NULL THEN signals
        ELSE map_concat(coalesce(signals, MAP {}), MAP {'impressions': impressions})
    END AS signals
FROM raw_metrics
WHERE date >= $first_day AND list_contains($days::DATE[], date)
