-- Most pairs have the same figure in every delivery, and are spared the comparison.
SELECT
    date, hotel_id, advertiser_id,
    min(arrival) AS arrival,
    min(figure) <> max(figure) OR bool_and(is_replaced) OR bool_or(batch = 0) AS is_restated
FROM (
    SELECT
        *, hash(source, n_clickouts, n_bookings, cost, revenue, impressions, bid, signals) AS figure
    FROM sent_rows
    JOIN (SELECT arrival, batch FROM deliveries) USING (arrival)
    WHERE NOT is_stray
)
GROUP BY date, hotel_id, advertiser_id
