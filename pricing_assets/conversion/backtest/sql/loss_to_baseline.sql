-- Both forecast the same rows, so the standard error is that of their differences.
WITH losses AS (
    SELECT
        n_clickouts,
        log_loss(c2b_pct / 100, n_bookings, n_clickouts) AS forecast,
        log_loss(shrunk_c2b_pct / 100, n_bookings, n_clickouts) AS baseline
    FROM conversion_backtest
)

SELECT
    greatest(sum(forecast - baseline) - 2 * sqrt(sum((forecast - baseline) ** 2)), 0)
        / nullif(sum(baseline), 0),
    printf(
        'Log loss per click is %.4g; each pair''s past rate, shrunk, gets %.4g.',
        sum(forecast) / sum(n_clickouts),
        sum(baseline) / sum(n_clickouts)
    )
FROM losses
