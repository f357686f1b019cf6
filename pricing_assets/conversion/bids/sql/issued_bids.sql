-- A pair that a plan leaves alone has no advice to follow.
SELECT
    date,
    pair,
    CASE WHEN status IN ('active', 'paused') THEN bid END AS bid,
    current_bid,
    recent_cpc,
    own_bid,
    current_clickouts,
    expected_clickouts,
    expected_cost
FROM bid_history
JOIN bid_pairs USING (hotel_id, advertiser_id)
WHERE date >= (SELECT min(date) FROM conversion_history)
    AND date <= (SELECT max(date) FROM conversion_history)
ORDER BY date
