-- A day is as old as it was when it was last sent: only an export can bring its late bookings.
WITH deliveries AS (
    SELECT days, max(export_date) OVER (ORDER BY arrival) AS exported_on
    FROM metric_deliveries
),

last_sent AS (
    SELECT date, max(exported_on) AS exported_on
    FROM (SELECT exported_on, unnest(days) AS date FROM deliveries)
    GROUP BY date
)

SELECT
    date,
    n_clickouts,
    n_bookings,
    greatest(coalesce(exported_on, max(date) OVER ()) - date, 0) AS age_days
FROM window_days
LEFT JOIN last_sent USING (date)
ORDER BY date
