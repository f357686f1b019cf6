-- The window's pairs, numbered; none unless it has an exported bid or a day with a plan.
WITH span AS (
    SELECT min(date) AS first_day, max(date) AS last_day FROM conversion_history
)

SELECT hotel_id, advertiser_id, row_number() OVER (ORDER BY hotel_id, advertiser_id) - 1 AS pair
FROM (SELECT DISTINCT hotel_id, advertiser_id FROM conversion_history)
WHERE EXISTS (FROM raw_metrics, span WHERE date BETWEEN first_day AND last_day AND bid >= 0)
    OR EXISTS (FROM bid_history, span WHERE date BETWEEN first_day AND last_day AND bid >= 0)
