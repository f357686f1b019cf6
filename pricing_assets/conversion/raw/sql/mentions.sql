-- Each delivery's days. Those that can change no figure are marked, so that an export which
-- repeats all of history costs only its changed days.
WITH listed AS (
    SELECT
        date, page, first_row, arrival, batch, file_id, series, source_file,
        CASE WHEN $is_summed THEN series ELSE '' END AS part,
        lag(page) OVER (PARTITION BY date, file_id ORDER BY arrival) AS own_page_before
    FROM metric_pages
    JOIN deliveries USING (content)
),

changed AS (
    SELECT
        date,
        arrival,
        -- A new file's page that repeats the page of the new file before it in its series.
        own_page_before IS NULL AND batch > 0
        AND lag((page, own_page_before IS NULL)) OVER in_series IS NOT DISTINCT FROM (page, true)
            AS repeats_series,
        count(*) OVER (PARTITION BY date, file_id) = 1 AS is_only_version
    FROM listed
    WHERE page IS DISTINCT FROM own_page_before
    WINDOW in_series AS (PARTITION BY date, series ORDER BY arrival)
)

SELECT
    date, page, first_row, arrival, batch, file_id, series, source_file, part,
    coalesce(NOT repeats_series, false) AS is_new,
    -- A repeat is still needed if a later version of its file is to be compared with it.
    coalesce(NOT (repeats_series AND is_only_version), false) AS is_needed,
    $replace_days AND batch = max(batch) FILTER (is_new) OVER (PARTITION BY date, part)
        AS defines_day,
    list_contains($stray_days::DATE[], date) AS is_stray
FROM listed
LEFT JOIN changed USING (date, arrival)
