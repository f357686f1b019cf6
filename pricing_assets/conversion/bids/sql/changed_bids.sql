-- A status is given only to pause or resume, so that an upload never starts what its user stopped.
WITH paused AS (
    SELECT hotel_id, advertiser_id, is_paused
    FROM bid_changes
    QUALIFY date = max(date) OVER (PARTITION BY hotel_id, advertiser_id)
),

changes AS (
    SELECT
        hotel_id,
        advertiser_id,
        bid,
        current_bid,
        CASE
            WHEN status = 'paused' AND is_paused IS NOT true THEN 'Paused'
            WHEN status = 'active' AND is_paused THEN 'Enabled'
            ELSE ''
        END AS new_status
    FROM bid_plan
    LEFT JOIN paused USING (hotel_id, advertiser_id)
    WHERE status IN ('active', 'paused')
)

SELECT hotel_id, advertiser_id, bid, new_status
FROM changes
WHERE new_status <> '' OR (bid > 0 AND bid IS DISTINCT FROM current_bid)
ORDER BY hotel_id, advertiser_id
