WITH snapshot AS (
    FROM raw_listings
    WHERE snapshot_date = $day
),

rejected AS (
    SELECT source_row, reason
    FROM rejected_listings
    WHERE snapshot_date = $day
)

SELECT
    snapshot.* EXCLUDE (source_file, source_row)
    REPLACE (CASE WHEN rejected.reason IS NULL THEN snapshot.price END AS price)
FROM snapshot
LEFT JOIN rejected USING (source_row)
WHERE rejected.reason IS NULL OR list_contains($price_reasons, rejected.reason)
ORDER BY snapshot.listing_id
