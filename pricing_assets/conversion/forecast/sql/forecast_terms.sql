-- The stored terms, with those forecasts made final whose day now has metrics.
-- Forgetting outranks that: a forecast beyond the metrics that are left rests on what is gone.
SELECT
    forecast_date,
    booking_value,
    booking_threshold,
    coalesce(is_hindsight, false) AS is_hindsight,
    CASE
        WHEN $forgets AND forecast_date > (SELECT max(date) FROM raw_metrics) THEN false
        WHEN is_final THEN true
        ELSE is_hindsight IS NOT true AND forecast_date IN (SELECT DISTINCT date FROM raw_metrics)
    END AS is_final,
    coalesce(is_trial, false) AS is_trial
FROM forecast_terms
