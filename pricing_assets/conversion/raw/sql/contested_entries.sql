-- The rows of the days that raw_metrics cannot stand for: those with several figures, or stray.
SELECT
    page_holders.page, date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue,
    impressions, bid, signals, row_offset - top_row AS row_offset
FROM staged_metric_entries
JOIN page_holders USING (date, content)
SEMI JOIN (FROM redone_days WHERE only_page IS NULL) USING (date)
ORDER BY date
