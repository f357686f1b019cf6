-- Active listings of the commonest room type and let type, nightly if there are enough of those.
-- One host's listings within about 200 m count as one.
WITH active AS (
    SELECT coalesce(host_id, listing_id) AS host, neighbourhood, latitude, longitude, room_type,
           {let_type} AS let_type, typical_revenue
    FROM modelled_listings
    JOIN listing_revenue USING (listing_id)
    WHERE nights_l365d > 0 AND typical_revenue > 0
),

commonest AS (
    SELECT room_type, let_type
    FROM active
    GROUP BY room_type, let_type
    ORDER BY let_type = 'nightly' AND count(*) >= 30 DESC, count(*) DESC, room_type, let_type
    LIMIT 1
)

SELECT room_type, let_type, min(neighbourhood) AS neighbourhood, median(latitude) AS latitude,
       median(longitude) AS longitude, median(typical_revenue) AS typical_revenue
FROM active
SEMI JOIN commonest USING (room_type, let_type)
GROUP BY room_type, let_type, host, round(active.latitude / 0.002), round(active.longitude / 0.002)
ORDER BY ALL
