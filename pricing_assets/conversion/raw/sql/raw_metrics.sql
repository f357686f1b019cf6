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
    -- On the other days, the pairs that have had one figure, added up as in total_figures.sql,
    SELECT
        date, hotel_id, advertiser_id,
        sum(n_clickouts)::BIGINT, sum(n_bookings), sum(cost), sum(revenue), sum(impressions),
        arg_max(bid, (n_clickouts, sent_rows.source)),
        arg_max(signals, (n_clickouts, sent_rows.source)),
        arg_max(source_file, arrival), arg_max(source_row, arrival), max(arrival)
    FROM sent_rows
    SEMI JOIN first_rows USING (date, hotel_id, advertiser_id, arrival)
    ANTI JOIN restated_pairs USING (date, hotel_id, advertiser_id)
    JOIN deliveries USING (arrival)
    GROUP BY date, hotel_id, advertiser_id

    UNION ALL

    -- and the last figure of the rest.
    SELECT
        date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid,
        signals, source_file, source_row, arrival
    FROM total_figures
    WHERE replaced_by IS NULL

    ORDER BY date
)
