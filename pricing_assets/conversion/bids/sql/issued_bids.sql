-- A pair that a plan leaves alone has no advice to follow. What a plan expected from a forgotten
-- file is no yardstick for the metrics that are left, and a later step drops it from the history.
WITH plans AS (
    SELECT
        bid_history.*,
        current_clickouts IS NULL OR ($forgets AND (metrics_digest = digest) IS NOT true) AS is_void
    FROM bid_history
    LEFT JOIN metric_days USING (date)
    WHERE date >= (SELECT min(date) FROM conversion_history)
        AND date <= (SELECT max(date) FROM conversion_history)
)

SELECT
    date,
    pair,
    CASE WHEN status IN ('active', 'paused') THEN bid END AS bid,
    current_bid,
    recent_cpc,
    own_bid,
    CASE WHEN is_void THEN 0 ELSE current_clickouts END AS current_clickouts,
    CASE WHEN NOT is_void THEN expected_clickouts END AS expected_clickouts,
    expected_cost
FROM plans
JOIN bid_pairs USING (hotel_id, advertiser_id)
ORDER BY date
