-- The pairs that $source has sent. raw_metrics names one file for a row that several add up to,
-- and the ledger then has each one's rows.
WITH sent AS (
    SELECT DISTINCT source, hotel_id, advertiser_id FROM raw_metrics JOIN metric_ledger USING (arrival)
    UNION
    SELECT source, hotel_id, advertiser_id
    FROM metric_entries
    JOIN metric_file_days USING (date, digest)
    JOIN (SELECT DISTINCT content, source FROM metric_ledger WHERE NOT is_forgotten) USING (content)
)

SELECT hotel_id, advertiser_id FROM sent WHERE source = $source
