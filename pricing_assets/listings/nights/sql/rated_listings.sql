-- A host's listings, or the city's. `position` is null without a price or with a placeholder.
SELECT
    listing_id,
    position IS NOT NULL OR host_base_price IS NOT NULL AS has_price,
    min(first_date) AS first_night,
    max(last_date) AS last_night,
    max(last_date) FILTER (is_available IS NOT false) AS last_open_night
FROM price_recommendations
LEFT JOIN listing_nights USING (listing_id)
WHERE $host::VARCHAR IS NULL OR host_id = $host
GROUP BY ALL
ORDER BY listing_id
