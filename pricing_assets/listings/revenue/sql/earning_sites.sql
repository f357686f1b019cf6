-- Active listings, where one host's of a kind within about 200 m count as one.
WITH active AS (
    SELECT
        coalesce(host_id, listing_id) AS host, neighbourhood, latitude, longitude, room_type,
        {let_type} AS let_type, revenue_l365d
    FROM current_listings
    JOIN revenue_estimates USING (listing_id)
    WHERE nights_l365d > 0
)

SELECT
    room_type, let_type, min(neighbourhood) AS neighbourhood, avg(latitude) AS latitude,
    avg(longitude) AS longitude, median(revenue_l365d) AS revenue_l365d,
    count(*) AS n_listings
FROM active
GROUP BY room_type, let_type, host, round(active.latitude / 0.002), round(active.longitude / 0.002)
ORDER BY ALL
