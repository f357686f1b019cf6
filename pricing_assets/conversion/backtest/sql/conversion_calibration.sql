-- Forecasts within 1% of each other are grouped first, which spares sorting every row.
WITH narrow_bands AS (
    SELECT
        model,
        round(ln(greatest(rate, 1e-9)), 2) AS band,
        count(*) AS n_rows,
        sum(rate * exposure) AS forecast_bookings,
        sum(n_clickouts) AS clicks,
        sum(exposure) AS exposed,
        sum(n_bookings) AS bookings
    FROM model_forecasts
    GROUP BY model, band
),

ranked AS (
    SELECT
        *,
        sum(n_rows) OVER (PARTITION BY model ORDER BY band) - n_rows / 2 AS middle_row,
        sum(n_rows) OVER (PARTITION BY model) AS all_rows
    FROM narrow_bands
)

SELECT
    model,
    ceil(10 * middle_row / all_rows) AS decile,
    sum(n_rows) AS n_rows,
    sum(clicks) AS n_clickouts,
    round(100 * sum(forecast_bookings) / sum(exposed), 7) AS forecast_c2b_pct,
    round(100 * sum(bookings) / sum(exposed), 7) AS actual_c2b_pct
FROM ranked
GROUP BY model, decile
ORDER BY model, decile
