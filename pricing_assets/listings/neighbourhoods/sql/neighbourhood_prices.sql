-- Takes the table `observed` and the macro is_same_place.
WITH priced AS (
    SELECT
        snapshot_date, listing_id, neighbourhood_group, neighbourhood, room_type, let_type,
        latitude, longitude, price, has_real_id, coalesce(host_id, listing_id) AS host
    FROM observed
    WHERE price IS NOT NULL
),

snapshots AS (
    SELECT
        snapshot_date,
        lag(snapshot_date) OVER by_date AS previous_snapshot_date,
        coalesce(is_quoted <> lag(is_quoted) OVER by_date, false) AS price_basis_changed
    FROM (SELECT snapshot_date, prices_are_quotes IS true AS is_quoted FROM listing_files)
    SEMI JOIN priced USING (snapshot_date)
    WINDOW by_date AS (ORDER BY snapshot_date)
),

current_prices AS (
    SELECT priced.*, previous_snapshot_date, price_basis_changed
    FROM priced
    JOIN snapshots USING (snapshot_date)
),

-- An id that is only a row number matches a stranger, so the place must be the same too.
compared AS (
    SELECT
        now.*, now.let_type = 'nightly' AS is_nightly,
        earlier.price IS NOT NULL AS is_same,
        if(price_basis_changed, NULL, 100 * (now.price / earlier.price - 1)) AS change_pct
    FROM current_prices AS now
    LEFT JOIN (FROM priced WHERE has_real_id) AS earlier
        ON earlier.snapshot_date = now.previous_snapshot_date
        AND earlier.listing_id = now.listing_id
        AND earlier.room_type = now.room_type
        AND earlier.let_type = now.let_type
        AND is_same_place(now, earlier)
),

-- One hand sets all of a host's prices, so each host has one vote on the change.
voted AS (
    SELECT
        *,
        is_same AND row_number() OVER of_host = 1 AS is_vote,
        median(change_pct) OVER of_host AS host_change_pct
    FROM compared
    WINDOW of_host AS (
        PARTITION BY
            snapshot_date, neighbourhood_group, neighbourhood, room_type, let_type, host, is_same
    )
)

SELECT
    snapshot_date,
    neighbourhood_group,
    neighbourhood,
    room_type,
    count(*) FILTER (is_nightly) AS n_listings,
    quantile_cont(price, 0.25) FILTER (is_nightly) AS p25,
    quantile_cont(price, 0.5) FILTER (is_nightly) AS p50,
    quantile_cont(price, 0.75) FILTER (is_nightly) AS p75,
    quantile_cont(price, 0.9) FILTER (is_nightly) AS p90,
    previous_snapshot_date,
    count(*) FILTER (is_nightly AND is_same) AS n_same_listings,
    count(*) FILTER (is_nightly AND is_vote) AS n_same_hosts,
    if(
        n_same_hosts >= $fewest_hosts,
        median(host_change_pct) FILTER (is_nightly AND is_vote), NULL
    ) AS same_listing_change_pct,
    price_basis_changed,
    count(*) FILTER (NOT is_nightly) AS n_monthly_listings,
    quantile_cont(price, 0.25) FILTER (NOT is_nightly) AS monthly_p25,
    quantile_cont(price, 0.5) FILTER (NOT is_nightly) AS monthly_p50,
    quantile_cont(price, 0.75) FILTER (NOT is_nightly) AS monthly_p75,
    quantile_cont(price, 0.9) FILTER (NOT is_nightly) AS monthly_p90,
    count(*) FILTER (NOT is_nightly AND is_same) AS n_same_monthly_listings,
    count(*) FILTER (NOT is_nightly AND is_vote) AS n_same_monthly_hosts,
    if(
        n_same_monthly_hosts >= $fewest_hosts,
        median(host_change_pct) FILTER (NOT is_nightly AND is_vote), NULL
    ) AS monthly_change_pct
FROM voted
GROUP BY
    snapshot_date, previous_snapshot_date, price_basis_changed,
    neighbourhood_group, neighbourhood, room_type
ORDER BY snapshot_date, neighbourhood_group, neighbourhood, room_type
