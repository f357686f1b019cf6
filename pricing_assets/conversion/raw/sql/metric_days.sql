SELECT
    date,
    count(*) AS n_rows,
    count(*) FILTER (n_clickouts = 0) AS n_without_clicks,
    count(*) FILTER (n_bookings > n_clickouts) AS n_overbooked,
    hash(sum(hash(hash(
        hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid, signals
    )))) AS digest
FROM raw_metrics
SEMI JOIN redone_days USING (date)
WHERE date BETWEEN $first AND $last
GROUP BY date
