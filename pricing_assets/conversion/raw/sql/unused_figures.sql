SELECT
    date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid,
    signals, source_file, source_row, arrival, $superseded AS reason, detail, replaced_by
FROM total_figures
WHERE replaced_by IS NOT NULL

UNION ALL

SELECT
    date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid,
    signals, source_file, source_row, arrival, $stray_day AS reason,
    'long after the other days, or in the future' AS detail, NULL AS replaced_by
FROM sent_rows
JOIN deliveries USING (arrival)
WHERE is_stray
