-- The changes that move the most money, at the clicks that each pair gets at today's bid.
WITH tomorrow AS (
    SELECT hotel_id, advertiser_id, expected_clickouts AS usual_clickouts
    FROM conversion_outlook
    WHERE horizon_days = 1
)

SELECT hotel_id, advertiser_id, bid, recent_cpc, bid_change_pct, c2b_pct, click_value, reason
FROM bid_plan
LEFT JOIN tomorrow USING (hotel_id, advertiser_id)
ORDER BY
    abs(bid - recent_cpc) * usual_clickouts DESC NULLS LAST,
    expected_bookings DESC, hotel_id, advertiser_id
LIMIT $most
