WITH judged AS (
    SELECT
        *,
        n_bookings > 0 AS booked,
        -- The chance that a booking is already in.
        1 - (1 - chance) ** known_share AS chance_so_far,
        CASE WHEN known_share = 1 THEN chance ELSE chance_so_far END >= $booking_threshold
            AS called,
        n_bookings / exposure AS actual
    FROM model_forecasts
),

wide AS (
    SELECT
        model,
        sum(log_loss(rate, n_bookings, exposure)) / sum(exposure) AS log_loss_per_click,
        sum(rate * exposure) / nullif(sum(n_bookings), 0) AS forecast_over_actual,
        100 * sqrt(sum(exposure * (rate - actual) ** 2) / sum(exposure)) AS rmse_per_click_pct,
        100 * avg(abs(rate_if_booked - actual)) FILTER (booked) AS mae_nonzero_pct,
        avg((chance_so_far - booked::INTEGER) ** 2) AS brier_score,
        count(*) FILTER (called AND booked) AS true_positives,
        count(*) FILTER (called AND NOT booked) AS false_positives,
        count(*) FILTER (NOT called AND booked) AS false_negatives,
        count(*) FILTER (NOT called AND NOT booked) AS true_negatives,
        true_positives / nullif(true_positives + false_negatives, 0) AS recall,
        true_positives / nullif(true_positives + false_positives, 0) AS "precision"
    FROM judged
    GROUP BY model
),

long AS (
    -- Rounding hides the order in which threads happened to add.
    FROM (SELECT model, round(COLUMNS(* EXCLUDE model)::DOUBLE, 9) FROM wide)
    UNPIVOT INCLUDE NULLS (value FOR metric IN (COLUMNS(* EXCLUDE model)))
)

SELECT
    model,
    metric,
    value,
    max(value) FILTER (model = 'shrunk_rate') OVER (PARTITION BY metric) AS baseline_value
FROM long
ORDER BY model, metric
