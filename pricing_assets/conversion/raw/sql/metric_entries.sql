-- The entries of the days being rewritten: each page that a file still has, once.
WITH stored AS (
    SELECT earlier.*
    FROM metric_entries AS earlier
    SEMI JOIN wanted_pages USING (date, page)
    ANTI JOIN new_pages USING (date, page)
    WHERE date BETWEEN $first AND $last
)

FROM stored

UNION ALL BY NAME

SELECT staged.* EXCLUDE (content)
FROM staged_metric_entries AS staged
SEMI JOIN new_pages USING (date, page, content)
ORDER BY date
