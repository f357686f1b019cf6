-- Takes the table `placeholders` (snapshot_date, room_type, price), and `usable_prices`.
WITH priced AS (
    SELECT snapshot_date, listing_id, neighbourhood_group, neighbourhood, room_type,
           latitude, longitude, price
    FROM usable_prices
    ANTI JOIN placeholders USING (snapshot_date, room_type, price)
),

snapshots AS (
    SELECT snapshot_date,
           lag(snapshot_date) OVER (ORDER BY snapshot_date) AS previous_snapshot_date
    FROM (SELECT DISTINCT snapshot_date FROM priced)
),

identified AS (
    SELECT snapshot_date, listing_id, room_type, latitude, longitude, price
    FROM priced
    WHERE NOT regexp_matches(listing_id, $made_id)
),

-- An id that is only a row number matches a stranger, so the place must be the same too.
compared AS (
    SELECT now.snapshot_date, previous_snapshot_date, now.neighbourhood_group, now.neighbourhood,
           now.room_type, now.price, 100 * (now.price / earlier.price - 1) AS change_pct
    FROM priced AS now
    JOIN snapshots USING (snapshot_date)
    LEFT JOIN identified AS earlier
        ON earlier.snapshot_date = previous_snapshot_date
        AND earlier.listing_id = now.listing_id
        AND earlier.room_type = now.room_type
        AND 111195 * sqrt(
            (now.latitude - earlier.latitude) ^ 2
            + ((now.longitude - earlier.longitude) * cos(radians(now.latitude))) ^ 2
        ) <= $same_listing_distance_m
)

SELECT
    snapshot_date,
    neighbourhood_group,
    neighbourhood,
    room_type,
    count(*) AS n_listings,
    quantile_cont(price, 0.25) AS p25,
    quantile_cont(price, 0.5) AS p50,
    quantile_cont(price, 0.75) AS p75,
    quantile_cont(price, 0.9) AS p90,
    previous_snapshot_date,
    count(change_pct) AS n_same_listings,
    median(change_pct) AS same_listing_change_pct
FROM compared
GROUP BY snapshot_date, previous_snapshot_date, neighbourhood_group, neighbourhood, room_type
