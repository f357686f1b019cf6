-- Desktop and mobile files that arrive apart look like a file and its correction.
WITH replaced AS (
    SELECT arrival, replaced_by, count(*) AS n_replaced
    FROM unused_figures
    WHERE $overlapping_files::VARCHAR IS NULL AND replaced_by IS NOT NULL
    GROUP BY arrival, replaced_by
)

SELECT
    count(*),
    arg_max(later.source_file || ' replaced ' || earlier.source_file, later.arrival)
    || '. In pricing.toml, set overlapping_files = "sum" if they are parts to add up, such as '
    || 'desktop and mobile, or "last" if it is a correction.'
FROM replaced
JOIN metric_ledger AS earlier USING (arrival)
JOIN metric_ledger AS later ON later.arrival = replaced_by
WHERE
    earlier.in_folder AND later.in_folder AND earlier.series <> later.series
    AND 2 * n_replaced > earlier.n_usable
