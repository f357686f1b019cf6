-- Takes the table `rated`.
SELECT
    snapshot_date,
    neighbourhood_group,
    neighbourhood,
    room_type,
    let_type,
    bedrooms,
    count(*) AS n_listings,
    median(price) AS median_price,
    if(count(nights) > 0, count(*) FILTER (nights > 0), NULL) AS active_listings,
    median(nights) FILTER (nights > 0) AS median_nights,
    median(nights * rate) FILTER (nights > 0) AS median_revenue,
    100 * list_max(map_values(histogram(host_id))) / count(*) AS largest_host_pct
FROM rated
GROUP BY snapshot_date, neighbourhood_group, neighbourhood, room_type, let_type, bedrooms
ORDER BY snapshot_date, neighbourhood_group, neighbourhood, room_type, let_type, bedrooms
