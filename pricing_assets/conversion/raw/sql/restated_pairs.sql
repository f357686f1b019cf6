-- The pairs that have had more than one figure. Most have not, and are spared the comparison.
-- Batch 0 came from format 1, which listed a repeated figure as superseded too.
SELECT date, hotel_id, advertiser_id
FROM first_rows
JOIN metric_deliveries USING (arrival)
JOIN deliveries USING (arrival)
GROUP BY date, hotel_id, advertiser_id
HAVING bool_or(is_restated OR batch = 0) OR min(export_date) <> max(export_date)
