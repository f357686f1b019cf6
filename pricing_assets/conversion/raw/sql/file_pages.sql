-- One file's days, each with the hash of its rows. Hashing twice keeps values that have swapped
-- rows from cancelling in the sum.
SELECT
    date,
    hash(sum(hash(hash(
        hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid, signals
    )))) AS page,
    min(source_row) AS first_row,
    count(*) AS n_rows
FROM parsed
GROUP BY date
