-- Runs of nights that are known to be open or closed. An older snapshot's calendar is stale.
SELECT listing_id, first_date, last_date, is_available, price, minimum_nights
FROM raw_calendar
WHERE snapshot_date = (SELECT any_value(snapshot_date) FROM current_listings)
