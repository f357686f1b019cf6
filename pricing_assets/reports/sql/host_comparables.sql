SELECT
    matches.listing_id,
    matches.comparable_id,
    matches.distance_m,
    matches.price,
    other.name,
    other.bedrooms,
    revenue.expected_nights,
    revenue.expected_revenue
FROM comparable_listings AS matches
JOIN price_recommendations AS other ON other.listing_id = matches.comparable_id
LEFT JOIN listing_revenue AS revenue ON revenue.listing_id = matches.comparable_id
WHERE matches.listing_id IN (SELECT unnest($ids))
ORDER BY matches.listing_id, matches.rank
