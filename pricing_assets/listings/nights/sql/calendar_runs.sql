SELECT
    position,
    (first_date - snapshot_date)::INTEGER AS start,
    (last_date - snapshot_date + 1)::INTEGER AS stop,
    is_available IS true AS is_open,
    is_available IS false AS is_closed,
    CASE WHEN is_available AND price > 0 THEN ln(price) ELSE 'NaN' END::FLOAT AS log_price
FROM raw_calendar
JOIN numbered USING (listing_id)
WHERE snapshot_date = $day
