-- The stored terms, with those forecasts made final whose day now has metrics.
SELECT
    forecast_date,
    booking_value,
    booking_threshold,
    coalesce(is_hindsight, false) AS is_hindsight,
    coalesce(is_final, false) OR (
        is_hindsight IS NOT true AND forecast_date IN (SELECT DISTINCT date FROM raw_metrics)
    ) AS is_final
FROM forecast_terms
