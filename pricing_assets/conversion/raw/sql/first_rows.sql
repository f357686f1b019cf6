-- The delivery that first sent each source's pair, and whether another has said anything else.
SELECT
    date, hotel_id, advertiser_id,
    min(arrival) AS arrival,
    min(figure) <> max(figure) OR bool_and(is_replaced) AS is_restated
FROM (
    SELECT *, hash(n_clickouts, n_bookings, cost, revenue, impressions, bid, signals) AS figure
    FROM sent_rows
    WHERE NOT is_stray
)
GROUP BY date, hotel_id, advertiser_id, source
