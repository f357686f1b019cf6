-- The rows of bid_history for $days, with their outcomes. A pair without a row had no clicks.
WITH advice AS (
    FROM bid_history WHERE date >= $first_day AND list_contains($days, date)
),

metrics AS (
    FROM raw_metrics WHERE date >= $first_day
),

stood AS (
    SELECT advice.*, CASE WHEN is_paused THEN 0 ELSE changes.bid END AS bid_that_stood
    FROM advice
    ASOF LEFT JOIN bid_changes AS changes USING (hotel_id, advertiser_id, date)
)

SELECT stood.* EXCLUDE (bid_that_stood) REPLACE (
    bid_that_stood AS standing_bid,
    coalesce(abs(bid_that_stood - stood.bid) <= 1e-6 * stood.bid, false) AS is_followed,
    coalesce(metrics.n_clickouts, 0) AS n_clickouts,
    CASE WHEN metrics.date IS NULL AND expected_cost IS NOT NULL THEN 0 ELSE metrics.cost END AS cost,
    CASE
        WHEN metrics.date IS NULL AND expected_profit IS NOT NULL THEN 0
        ELSE coalesce(revenue, n_bookings * booking_value) * margin_pct / 100 - metrics.cost
    END AS profit,
    digest AS metrics_digest
)
FROM stood
JOIN metric_days USING (date)
LEFT JOIN metrics USING (date, hotel_id, advertiser_id)
