-- The rows of the pages that this run has not read, as if it had.
WITH stored AS (
    FROM metric_entries
    WHERE date BETWEEN $first AND $last

    UNION ALL BY NAME

    SELECT
        only_page AS page, date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue,
        impressions, bid, signals, source_row - top_row AS row_offset
    FROM raw_metrics
    JOIN metric_day_states USING (date)
    WHERE date BETWEEN $first AND $last AND only_page IS NOT NULL
)

SELECT
    content, date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions,
    bid, signals, top_row + row_offset AS row_offset
FROM stored
JOIN page_holders USING (date, page)
WHERE NOT is_read
