WITH copied AS NOT MATERIALIZED (
    FROM conversion_history WHERE date >= $first_day AND list_contains($days::DATE[], date)
),

signals AS (
    SELECT date, map_from_entries(list((name, n_rows) ORDER BY name)) AS signal_rows
    FROM (
        SELECT date, name, count(*) AS n_rows
        FROM (SELECT date, unnest(map_keys(signals)) AS name FROM copied)
        GROUP BY date, name
    )
    GROUP BY date
),

totals AS (
    SELECT
        date,
        count(*) AS n_rows,
        sum(n_clickouts) AS n_clickouts,
        round(sum(n_bookings), 6) AS n_bookings,
        -- Hashed twice, as a sum of plain row hashes can miss values that trade places.
        hash(sum(hash(hash(*COLUMNS(*))))) AS digest
    FROM copied
    GROUP BY date
)

SELECT totals.*, signal_rows, metric_days.digest AS metrics_digest
FROM totals
JOIN metric_days USING (date)
LEFT JOIN signals USING (date)
