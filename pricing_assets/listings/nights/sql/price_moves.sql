-- How the same listings' prices moved from each priced snapshot to the next. A host of n listings
-- counts as √n of them, and a listing's move counts up to 1 in log price.
WITH pairs AS (
    SELECT
        lag(snapshot_date) OVER in_time AS earlier,
        snapshot_date AS later,
        -- Quotes for a stay are not the prices that older files have.
        prices_are_quotes IS NOT DISTINCT FROM lag(prices_are_quotes) OVER in_time AS are_alike
    FROM listing_files
    WHERE is_trusted AND n_usable > 0
    WINDOW in_time AS (ORDER BY snapshot_date)
),

priced AS (
    SELECT
        snapshot_date, listing_id, coalesce(host_id, listing_id) AS host, {let_type} AS let_type,
        latitude, longitude, price
    FROM raw_listings
    WHERE price > 0
),

by_host AS (
    SELECT
        earlier, later, after.let_type, sqrt(count(*)) AS weight,
        avg(least(greatest(ln(after.price / before.price), -1), 1)) AS move
    FROM pairs
    JOIN priced AS before ON before.snapshot_date = earlier
    JOIN priced AS after
        ON after.snapshot_date = later
        AND after.listing_id = before.listing_id AND after.let_type = before.let_type
    WHERE are_alike
        AND abs(after.latitude - before.latitude) + abs(after.longitude - before.longitude)
            < $degrees
    GROUP BY earlier, later, after.let_type, after.host
)

SELECT
    earlier, later, let_type,
    round(sum(weight * move) / sum(weight), 6) AS move,
    round(sum(weight) ** 2 / sum(weight ** 2), 6) AS n_hosts
FROM by_host
GROUP BY earlier, later, let_type
ORDER BY later, let_type
