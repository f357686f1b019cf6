SELECT
    digest, date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid,
    signals, row_offset
FROM metric_entries
WHERE date BETWEEN $first AND $last AND date IN (SELECT unnest($days))

UNION ALL

SELECT
    sole_digest, date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions,
    bid, signals, source_row - first_row
FROM raw_metrics
JOIN metric_day_states USING (date)
WHERE date BETWEEN $first AND $last AND date IN (SELECT unnest($days)) AND sole_digest IS NOT NULL
