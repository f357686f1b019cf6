SELECT city, snapshot_date, listing_id, first_date, last_date, is_available, price, minimum_nights
FROM calendar_entries
JOIN calendar_links USING (city, content, listing_id)
