-- What `pricing run` prints for a market. A line that is NULL is left out.
SELECT unnest([
    (
        SELECT format(
            '{:,} rows of metrics from {} to {}', sum(n_rows)::BIGINT, min(date), max(date)
        )
        FROM metric_days
    ),
    (
        SELECT format(
            'forecast for {}: {:,} pairs, {:,.0f} clickouts, {:,.0f} bookings, conversion {:.2f}%',
            max(forecast_date), count(*), sum(expected_clickouts), sum(expected_bookings),
            100 * sum(expected_bookings) / nullif(sum(expected_clickouts), 0)
        )
        FROM conversion_forecast
        WHERE forecast_date = (SELECT max(date) FROM pooling_days)
    ),
    (
        SELECT format(
            'backtest: log loss per click {:.4f} (baseline {:.4f})', value, baseline_value
        )
        FROM conversion_scores WHERE model = 'hurdle' AND metric = 'log_loss_per_click'
    )
])
