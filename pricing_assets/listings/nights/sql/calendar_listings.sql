SELECT {columns}
FROM raw_listings
WHERE snapshot_date = $day AND source_row NOT IN (
    SELECT source_row
    FROM rejected_listings
    WHERE snapshot_date = $day AND reason NOT IN {price_reasons}
)
ORDER BY listing_id
