WITH sent AS (
    SELECT content, list(date ORDER BY date) AS days, max(date) AS last_date
    FROM metric_pages
    WHERE NOT list_contains($stray_days::DATE[], date)
    GROUP BY content
)

SELECT
    arrival,
    source_file,
    max(last_date) OVER (ORDER BY batch) AS export_date,
    coalesce(days, []) AS days
FROM deliveries
LEFT JOIN sent USING (content)
ORDER BY arrival
