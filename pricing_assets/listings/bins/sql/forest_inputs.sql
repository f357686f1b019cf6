-- The asking price enters only as the bin to learn.
SELECT
    listing_id, host_id, neighbourhood_group, neighbourhood, latitude, longitude, room_type,
    name, bedrooms, bathrooms, bathrooms_text, accommodates, minimum_nights, number_of_reviews,
    reviews_per_month, calculated_host_listings_count, availability_365,
    recommended_price, price_low, price_high,
    coalesce(price_bin, $outside) AS price_bin
FROM modelled_listings
JOIN price_estimates USING (listing_id)
LEFT JOIN price_bins USING (listing_id)
ORDER BY listing_id
