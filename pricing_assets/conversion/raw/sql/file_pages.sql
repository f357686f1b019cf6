-- One file's days. Its rows have just been staged.
WITH hashes AS (
    SELECT DISTINCT date, page
    FROM staged_metric_entries
    WHERE content = $content
)

SELECT date, page, min(source_row) AS first_row, count(*) AS n_rows
FROM parsed
JOIN hashes USING (date)
GROUP BY date, page
