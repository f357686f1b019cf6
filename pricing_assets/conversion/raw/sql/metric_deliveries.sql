WITH sent AS (
    SELECT arrival, list(date ORDER BY date) AS days, max(date) AS last_date
    FROM metric_file_days
    JOIN deliveries USING (content)
    WHERE role IN ('export', 're-export', 'fix') AND NOT list_contains($stray_days::DATE[], date)
    GROUP BY arrival
)

SELECT
    arrival,
    source_file,
    max(last_date) OVER (ORDER BY batch) AS export_date,
    coalesce(days, []) AS days
FROM deliveries
LEFT JOIN sent USING (arrival)
ORDER BY arrival
