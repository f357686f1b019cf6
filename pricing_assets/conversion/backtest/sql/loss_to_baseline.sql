-- Both forecast the same rows, so the standard error is that of their differences.
WITH losses AS (
    SELECT
        greatest(n_clickouts * known_share, n_bookings) AS exposure,
        log_loss(c2b_pct / 100, n_bookings, exposure) AS forecast,
        log_loss(shrunk_c2b_pct / 100, n_bookings, exposure) AS baseline
    FROM conversion_backtest
)

SELECT
    greatest(sum(forecast - baseline) - 2 * sqrt(sum((forecast - baseline) ** 2)), 0)
        / nullif(sum(baseline), 0),
    printf(
        'Log loss per click is %.4g; each pair''s past rate, shrunk, gets %.4g.',
        sum(forecast) / sum(exposure),
        sum(baseline) / sum(exposure)
    )
FROM losses
