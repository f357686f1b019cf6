-- A row per model and backtested pair-day. A plain rate implies the two stages of a hurdle.
WITH plain_rates AS (
    SELECT
        unnest(['pooled_rate', 'shrunk_rate', 'market_rate']) AS model,
        unnest([pooled_c2b_pct, shrunk_c2b_pct, market_c2b_pct]) / 100 AS rate,
        clickouts_if_any,
        n_clickouts,
        n_bookings
    FROM conversion_backtest
)

SELECT
    model,
    rate,
    1 - (1 - rate) ** clickouts_if_any AS chance,
    rate / nullif(chance, 0) AS rate_if_booked,
    n_clickouts,
    n_bookings
FROM plain_rates
UNION ALL
SELECT
    'hurdle', c2b_pct / 100, booking_probability, c2b_if_booked_pct / 100, n_clickouts, n_bookings
FROM conversion_backtest
