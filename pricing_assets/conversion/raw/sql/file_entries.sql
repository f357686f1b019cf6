-- One file's rows, each with the hash of its day. Hashing twice keeps values that have swapped
-- rows from cancelling in the sum.
WITH pages AS (
    SELECT
        date,
        hash(sum(hash(hash(
            hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, signals
        )))) AS page,
        min(source_row) AS first_row
    FROM parsed
    GROUP BY date
)

SELECT
    page, date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions,
    signals, source_row - first_row AS row_offset
FROM parsed
JOIN pages USING (date)
