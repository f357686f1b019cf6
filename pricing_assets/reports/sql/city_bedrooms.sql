-- Takes the table `areas`, whose order it keeps.
SELECT
    areas.neighbourhood,
    map(list(bedrooms), list(sizes.median_revenue)) AS revenue,
    map(list(bedrooms), list(sizes.active_listings)) AS n_active
FROM areas
JOIN neighbourhood_bedrooms AS sizes
    ON sizes.snapshot_date = areas.snapshot_date
    AND sizes.room_type = areas.room_type
    AND sizes.let_type = areas.let_type
    AND sizes.neighbourhood IS NOT DISTINCT FROM areas.neighbourhood::VARCHAR
    AND sizes.neighbourhood_group IS NOT DISTINCT FROM areas.neighbourhood_group::VARCHAR
WHERE bedrooms IS NOT NULL AND sizes.active_listings >= $fewest
GROUP BY areas.neighbourhood, areas.neighbourhood_group, areas.n_listings
ORDER BY areas.n_listings DESC, areas.neighbourhood, areas.neighbourhood_group
