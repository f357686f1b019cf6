-- The window's rows, from the first day on which a bid can be known.
WITH dated AS (
    SELECT min(date) AS date FROM raw_metrics WHERE bid >= 0
    UNION ALL
    SELECT min(date) FROM bid_history
)

SELECT
    date,
    pair,
    CASE WHEN bid >= 0 THEN bid END AS bid,
    n_clickouts::DOUBLE AS clicks,
    CASE WHEN cost > 0 AND n_clickouts > 0 THEN cost / n_clickouts END AS cpc
FROM raw_metrics
JOIN bid_pairs USING (hotel_id, advertiser_id)
WHERE date >= (SELECT min(date) FROM dated)
    AND date >= (SELECT min(date) FROM conversion_history)
    AND date <= (SELECT max(date) FROM conversion_history)
