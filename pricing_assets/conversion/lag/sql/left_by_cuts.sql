-- For each day with new bids, the share of the clicks before it that they leave, at the steepest.
WITH changes AS (
    SELECT
        date - 1 AS date,
        hotel_id,
        advertiser_id,
        CASE WHEN is_paused THEN 0 ELSE least(bid_ratio ** $steepest, bid_ratio) END AS factor
    FROM bid_changes
)

SELECT
    date + 1 AS date,
    greatest(round(weighted_avg(coalesce(factor, 1), n_clickouts), 6), 1e-6) AS share
FROM conversion_history
SEMI JOIN changes USING (date)
LEFT JOIN changes USING (date, hotel_id, advertiser_id)
WHERE n_clickouts > 0
GROUP BY date
