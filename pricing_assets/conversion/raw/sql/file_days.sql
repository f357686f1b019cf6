-- The days of the file that was just read. Hashing twice keeps values that have swapped rows from
-- cancelling in the sum.
SELECT
    date,
    hash(sum(hash(hash(
        date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid,
        signals
    )))) AS digest,
    hash(sum(hash(hash(
        date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid
    )))) AS figures_digest,
    min(source_row) AS first_row,
    count(*) AS n_rows,
    sum(n_clickouts) AS n_clickouts,
    round(sum(n_bookings), 6) AS n_bookings,
    bool_and(n_clickouts = 0) AND bool_or(n_bookings <> 0 OR least(cost, revenue) < 0)
        AS is_adjustment
FROM file_rows
GROUP BY date
