-- The days that one delivery has sent.
SELECT
    entries.date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid,
    signals, source_file, first_row + row_offset AS source_row, arrival
FROM staged_metric_entries AS entries
JOIN (
    FROM counted_days
    SEMI JOIN day_states ON counted_days.digest = sole_digest
    WHERE date IN (SELECT unnest($days))
) USING (digest)

UNION ALL

(
    -- On the other days, the pairs on which all deliveries agree,
    SELECT
        date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid,
        signals, source_file, source_row, arrival
    FROM sent_rows
    SEMI JOIN (FROM sent_pairs WHERE NOT is_restated) USING (date, hotel_id, advertiser_id, arrival)
    JOIN deliveries USING (arrival)

    UNION ALL

    -- and the last figure of the rest.
    SELECT
        date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid,
        signals, source_file, source_row, arrival
    FROM total_figures
    WHERE replaced_by IS NULL

    ORDER BY date
)
