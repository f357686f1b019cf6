-- Most days come from one delivery, and are spared the comparison of pairs.
SELECT
    date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, signals,
    source_file, first_row + row_offset AS source_row, arrival
FROM metric_entries
JOIN mentions USING (date, page)
SEMI JOIN (FROM redone_days WHERE NOT is_contested) USING (date)
WHERE date BETWEEN $first AND $last AND is_needed AND NOT is_stray

UNION ALL

SELECT
    date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, signals,
    source_file, source_row, arrival
FROM contested_figures
WHERE replaced_by IS NULL
