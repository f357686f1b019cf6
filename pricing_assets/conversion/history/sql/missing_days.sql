WITH calendar AS (
    SELECT unnest(generate_series(
        greatest(max(date) - ($history_days::INTEGER - 1), (SELECT min(date) FROM metric_days)),
        max(date),
        INTERVAL 1 DAY
    ))::DATE AS date
    FROM window_days
)
SELECT count(*), 'The latest is ' || max(date) || '.'
FROM calendar ANTI JOIN metric_days USING (date)
