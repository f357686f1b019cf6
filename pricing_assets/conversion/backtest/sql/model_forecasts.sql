-- A row per model and backtested pair-day. A plain rate implies the two stages of a hurdle.
WITH backtest AS NOT MATERIALIZED (
    -- A young day's bookings so far stand against that share of its clicks.
    SELECT *, greatest(n_clickouts * known_share, n_bookings) AS exposure FROM conversion_backtest
),

plain_rates AS (
    SELECT
        unnest(['pooled_rate', 'shrunk_rate', 'market_rate']) AS model,
        unnest([pooled_c2b_pct, shrunk_c2b_pct, market_c2b_pct]) / 100 AS rate,
        clickouts_if_any,
        n_clickouts,
        exposure,
        known_share,
        n_bookings
    FROM backtest
)

SELECT
    model,
    rate,
    1 - (1 - rate) ** clickouts_if_any AS chance,
    rate / nullif(chance, 0) AS rate_if_booked,
    n_clickouts,
    exposure,
    known_share,
    n_bookings
FROM plain_rates
UNION ALL
SELECT
    'hurdle',
    c2b_pct / 100,
    booking_probability,
    c2b_if_booked_pct / 100,
    n_clickouts,
    exposure,
    known_share,
    n_bookings
FROM backtest
