-- The days of each delivery that can change a figure. A day that is just as in the exports before
-- it is left out, so that an export of all history costs only its changed days.
WITH sent AS (
    SELECT date, digest, first_row, arrival, batch, source_file, source, role, series
    FROM metric_file_days
    JOIN deliveries USING (content)
    WHERE role IN ('export', 're-export', 'fix', 'old export')
    QUALIFY role <> 'old export' OR arrival = min(arrival) OVER (PARTITION BY source, date)
),

compared AS (
    SELECT
        *,
        last_value(if(role = 'export', digest, NULL) IGNORE NULLS) OVER earlier AS last_export,
        last_value(if(role IN ('export', 're-export'), digest, NULL) IGNORE NULLS) OVER earlier
            AS last_sent,
        CASE role
            WHEN 'export'
                THEN digest IS DISTINCT FROM last_sent OR digest IS DISTINCT FROM last_export
            WHEN 're-export' THEN digest IS DISTINCT FROM last_sent
            ELSE true
        END AS differs
    FROM sent
    WINDOW earlier AS (
        PARTITION BY source, date ORDER BY arrival ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW
    )
)

SELECT
    date, digest, first_row, arrival, batch, source_file, source, role,
    -- With replace_days, the files that arrived with a day's last change say which pairs it has.
    $replace_days AND batch <> max(batch) FILTER (if(series IS NULL, differs, migrated.is_new))
        OVER (PARTITION BY source, date) AS is_replaced,
    list_contains($stray_days::DATE[], date) AS is_stray
FROM compared
LEFT JOIN migrated_days AS migrated USING (date, arrival)
QUALIFY differs OR migrated.is_new IS NOT NULL OR (
    $replace_days AND NOT is_replaced
    AND arrival = min(arrival) OVER (PARTITION BY source, date, batch, digest)
)
