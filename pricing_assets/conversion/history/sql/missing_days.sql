WITH present AS (SELECT DISTINCT date FROM conversion_history),
calendar AS (
    SELECT unnest(generate_series(
        greatest(max(date) - ($history_days::INTEGER - 1), (SELECT min(date) FROM raw_metrics)),
        max(date),
        INTERVAL 1 DAY
    ))::DATE AS date
    FROM present
)
SELECT count(*), 'The latest is ' || max(date) || '.'
FROM calendar ANTI JOIN raw_metrics USING (date)
