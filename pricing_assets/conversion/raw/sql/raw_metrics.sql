-- Most days come from one delivery, and are spared the comparison of pairs.
SELECT
    date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid, signals,
    source_file, first_row + row_offset - top_row AS source_row, arrival
FROM staged_metric_entries
JOIN (
    SELECT date, content, page_holders.top_row, first_row, source_file, arrival
    FROM page_holders
    JOIN mentions USING (date, page)
    JOIN redone_days USING (date)
    WHERE is_needed AND only_page IS NOT NULL
) USING (date, content)

UNION ALL

SELECT
    date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid, signals,
    source_file, source_row, arrival
FROM (FROM contested_figures WHERE replaced_by IS NULL ORDER BY date)
