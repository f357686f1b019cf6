-- Takes `restated`, the nightly rates of the rows whose price is a quote.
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
    snapshot.* EXCLUDE (source_file, source_row, quoted_check_in, quoted_check_out, quoted_discount)
    REPLACE (CASE WHEN rejected.reason IS NULL THEN coalesce(rate, snapshot.price) END AS price)
FROM snapshot
LEFT JOIN rejected USING (source_row)
LEFT JOIN restated USING (source_row)
WHERE rejected.reason IS NULL OR list_contains($price_reasons, rejected.reason)
ORDER BY snapshot.listing_id
