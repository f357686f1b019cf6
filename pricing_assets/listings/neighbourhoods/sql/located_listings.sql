-- Every trusted snapshot's listings. One that lacks only a price is still part of the supply.
WITH trusted AS (
    SELECT snapshot_date FROM listing_files WHERE is_trusted IS NOT false
)

SELECT
    snapshot_date, listings.listing_id, neighbourhood_group, neighbourhood, room_type,
    {let_type} AS let_type, latitude, longitude, if(reason IS NULL, price, NULL) AS price,
    host_id, name, bedrooms, bathrooms, accommodates,
    minimum_nights, first_review, last_review, reviews_per_month,
    number_of_reviews, number_of_reviews_ltm, number_of_reviews_l30d
FROM raw_listings AS listings
SEMI JOIN trusted USING (snapshot_date)
LEFT JOIN rejected_listings USING (snapshot_date, source_row)
WHERE reason IS NULL OR list_contains($price_reasons, reason)
