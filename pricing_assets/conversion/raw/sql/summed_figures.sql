-- After each batch, the sum of each part's latest figure. Signals are not amounts, so they are
-- those of the part with most clickouts.
WITH moments AS (
    SELECT
        date, hotel_id, advertiser_id, batch, max(arrival) AS arrival,
        arg_max(source_file, arrival) AS source_file,
        coalesce(arg_max(source_row, arrival), 1) AS source_row
    FROM part_figures
    GROUP BY date, hotel_id, advertiser_id, batch
),

spans AS (
    SELECT
        date, hotel_id, advertiser_id, part, n_clickouts, n_bookings, cost, revenue, impressions,
        bid, signals, arrival AS since,
        lead(arrival) OVER (PARTITION BY date, hotel_id, advertiser_id, part ORDER BY arrival)
            AS until
    FROM part_figures
)

SELECT
    date, hotel_id, advertiser_id, arrival, batch, source_file, source_row,
    sum(n_clickouts)::BIGINT AS n_clickouts,
    sum(n_bookings ORDER BY part) AS n_bookings,
    sum(cost ORDER BY part) AS cost,
    sum(revenue ORDER BY part) AS revenue,
    sum(impressions ORDER BY part) AS impressions,
    arg_max(bid, (n_clickouts, part)) AS bid,
    arg_max(signals, (n_clickouts, part)) AS signals
FROM moments
JOIN spans USING (date, hotel_id, advertiser_id)
WHERE since <= arrival AND (until IS NULL OR arrival < until)
GROUP BY date, hotel_id, advertiser_id, arrival, batch, source_file, source_row
