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
            'week to {}: {:,.0f} clickouts, {:,.0f} bookings',
            max(forecast_date), sum(expected_clickouts), sum(expected_bookings)
        )
        FROM conversion_outlook
    ),
    (
        SELECT format(
            'bids: {:,} up, {:,} down; spend {:,.0f}, {}',
            (SELECT count(*) FROM bid_plan WHERE bid_change_pct > 0),
            (SELECT count(*) FROM bid_plan WHERE bid_change_pct < 0),
            plan.expected_cost,
            coalesce(
                format(
                    'profit {:,.0f} (today''s bids: {:,.0f} and {:,.0f})',
                    plan.expected_profit, today.expected_cost, today.expected_profit
                ),
                format(
                    'bookings {:,.0f} (today''s bids: {:,.0f} and {:,.0f})',
                    plan.expected_bookings, today.expected_cost, today.expected_bookings
                )
            )
        )
        FROM bid_curve AS plan, bid_curve AS today
        WHERE plan.bids = 'plan' AND today.bids = 'current'
    ),
    (
        SELECT CASE
            WHEN known_share < 1 THEN format(
                'late bookings: the last day has {:.0f}% of its own so far', 100 * known_share
            )
            WHEN known_share > 1 THEN format(
                'cancellations: {:.0f}% of the last day''s bookings will stay', 100 / known_share
            )
        END
        FROM booking_lag WHERE age_days = 0
    ),
    (
        SELECT format('open alerts: {}, in conversion_alerts', count(*))
        FROM conversion_alerts WHERE is_open HAVING count(*) > 0
    ),
    (
        SELECT format(
            'backtest: log loss per click {:.4f} (baseline {:.4f})', value, baseline_value
        )
        FROM conversion_scores WHERE model = 'hurdle' AND metric = 'log_loss_per_click'
    )
])
