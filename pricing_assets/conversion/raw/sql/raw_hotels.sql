-- Each value is the last one that was given: an empty cell or a missing column removes nothing.
SELECT
    hotel_id,
    arg_max(stars, arrival) AS stars,
    arg_max(n_reviews, arrival) AS n_reviews,
    arg_max(rating, arrival) AS rating,
    arg_max(city_id, arrival) AS city_id,
    arg_max(booking_value, arrival) AS booking_value
FROM hotel_entries
JOIN deliveries USING (content)
GROUP BY hotel_id
ORDER BY hotel_id
