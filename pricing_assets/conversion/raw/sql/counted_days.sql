-- The days of each delivery that can change a figure. A day that is just as in the exports before
-- it is left out, so that an export of all history costs only its changed days.
WITH sent AS (
    SELECT
        date, digest, first_row, arrival, batch, source_file, source, platform, role,
        -- A delivery is compared with the last of its peers, and a fix has none. Those of earlier
        -- formats keep the series that they were loaded in.
        coalesce(series, if(role IN ('export', 're-export'), 'exports', arrival::VARCHAR)) AS peers
    FROM metric_file_days
    JOIN deliveries USING (content)
    WHERE role IN ('export', 're-export', 'fix', 'old export')
    QUALIFY role <> 'old export' OR arrival = min(arrival) OVER (PARTITION BY source, date)
),

compared AS (
    SELECT
        *,
        last_value(if(role = 'export', digest, NULL) IGNORE NULLS) OVER earlier AS last_export,
        coalesce(
            lag(digest) OVER (PARTITION BY source, date, peers ORDER BY arrival),
            if(peers = 'exports', last_export, NULL)
        ) AS last_peer
    FROM sent
    WINDOW earlier AS (
        PARTITION BY source, date ORDER BY arrival ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW
    )
)

SELECT
    date, digest, first_row, arrival, batch, source_file, source, platform, role, peers,
    $replace_days AND batch < max(batch) OVER (PARTITION BY source, date) AS is_replaced,
    list_contains($stray_days::DATE[], date) AS is_stray
FROM compared
WHERE digest IS DISTINCT FROM last_peer OR (role = 'export' AND digest IS DISTINCT FROM last_export)
