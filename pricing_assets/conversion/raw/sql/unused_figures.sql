SELECT
    date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid, signals,
    source_file, source_row, arrival, $superseded AS reason, detail, replaced_by
FROM contested_figures
WHERE replaced_by IS NOT NULL

UNION ALL

SELECT
    date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid, signals,
    source_file, first_row + row_offset AS source_row, arrival, $stray_day AS reason,
    'long after the other days, or in the future' AS detail, NULL AS replaced_by
FROM contested_entries
JOIN mentions USING (date, page)
WHERE is_needed AND is_stray
