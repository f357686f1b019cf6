SELECT 1, CASE
    WHEN $daily_budget IS NOT NULL AND count(recent_cpc) = 0
        THEN 'daily_budget needs a cost column in the metrics.'
    WHEN $target_roas IS NOT NULL AND count(booking_value) = 0
        THEN 'target_roas needs revenue in the metrics, or a booking_value.'
    WHEN min(bid) = 0 THEN format(
        '{} pairs are paused, as max_bid_change_pct keeps bids too high for daily_budget or '
        'target_roas.', count(*) FILTER (bid = 0)
    )
END AS fault
FROM bid_plan HAVING fault IS NOT NULL
