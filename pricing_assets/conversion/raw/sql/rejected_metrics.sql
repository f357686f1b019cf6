-- What was wrong with a version that has been overwritten no longer matters.
SELECT
    market, source_file, source_row, reason, detail,
    date, hotel_id, advertiser_id, n_clickouts, n_bookings, arrival
FROM metric_rejections
JOIN metric_ledger USING (market, content)
WHERE is_latest

UNION ALL

SELECT
    market, source_file, source_row, reason, detail,
    date, hotel_id, advertiser_id, n_clickouts, n_bookings, arrival
FROM unused_figures
