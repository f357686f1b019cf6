-- Each delivery's rows for the days being redone, but for the days that need no comparing.
SELECT
    days.date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid,
    signals, arrival, days.first_row + row_offset AS source_row, source, is_replaced, is_stray
FROM staged_metric_entries AS entries
JOIN counted_days AS days USING (digest)
JOIN day_states ON day_states.date = days.date
WHERE days.date IN (SELECT unnest($days)) AND sole_digest IS NULL
