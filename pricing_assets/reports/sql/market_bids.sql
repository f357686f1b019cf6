-- The changes that move the most money, against each pair's spend at today's bid.
WITH tomorrow AS (
    SELECT hotel_id, advertiser_id, expected_cost AS usual_cost
    FROM conversion_outlook
    WHERE horizon_days = 1
)

SELECT hotel_id, advertiser_id, bid, current_bid, recent_cpc, bid_change_pct, click_value, reason
FROM bid_plan
LEFT JOIN tomorrow USING (hotel_id, advertiser_id)
WHERE status IN ('active', 'paused')
ORDER BY
    abs(expected_cost - usual_cost) DESC NULLS LAST, expected_bookings DESC, hotel_id, advertiser_id
LIMIT $most
