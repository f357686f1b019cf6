SELECT snapshot_date, listing_id, neighbourhood_group, neighbourhood, room_type,
       latitude, longitude, price
FROM raw_listings
ANTI JOIN rejected_listings USING (snapshot_date, source_row)
