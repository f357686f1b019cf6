-- The entries of the days being rewritten: each page that a file still has, once.
WITH stored AS (
    SELECT earlier.*
    FROM metric_entries AS earlier
    SEMI JOIN wanted_pages USING (date, page)
    WHERE date BETWEEN $first AND $last
)

FROM stored

UNION ALL BY NAME

SELECT
    new_pages.page, date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue,
    impressions, signals, row_offset - first_row AS row_offset
FROM staged_metric_entries
JOIN new_pages USING (date, content)
ORDER BY date
