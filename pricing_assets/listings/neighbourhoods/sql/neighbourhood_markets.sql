-- Takes the table `rated` and the macro is_same_place.
WITH snapshot_facts AS (
    SELECT
        snapshot_date, avg(has_real_id::INTEGER) >= 0.9 AS has_ids,
        count(nights) > 0 AS has_reviews,
        if(count(price) > 0, bool_or(prices_are_quotes IS true), NULL) AS is_quoted
    FROM rated
    JOIN listing_files USING (snapshot_date)
    GROUP BY snapshot_date
),

snapshots AS (
    SELECT
        snapshot_date, has_reviews,
        lag(snapshot_date) OVER by_date AS previous_snapshot_date,
        coalesce(has_ids AND lag(has_ids) OVER by_date, false) AS is_matched,
        coalesce(is_quoted <> lag(is_quoted IGNORE NULLS) OVER by_date, false)
            AS price_basis_changed
    FROM snapshot_facts
    WINDOW by_date AS (ORDER BY snapshot_date)
),

dated AS (
    SELECT rated.*, previous_snapshot_date, snapshot_date - previous_snapshot_date AS days
    FROM rated
    JOIN snapshots USING (snapshot_date)
),

present AS (
    SELECT
        now.*, earlier.listing_id IS NULL AS is_entry,
        -- A listing that returns after an absence brings older reviews with it.
        CASE
            WHEN NOT is_entry THEN now.number_of_reviews - earlier.number_of_reviews
            WHEN now.days_reviewed <= now.days THEN now.number_of_reviews
            ELSE least(now.reviews_l365d * now.days / 365, now.number_of_reviews)
        END AS new_reviews,
        if(
            new_reviews IS NULL, NULL,
            least(
                greatest(new_reviews, 0) * now.nights_per_review,
                $max_booked_nights * now.days / 365
            )
        ) AS new_nights
    FROM dated AS now
    LEFT JOIN rated AS earlier
        ON earlier.snapshot_date = now.previous_snapshot_date
        AND earlier.listing_id = now.listing_id
        AND is_same_place(now, earlier)
),

-- An exit is counted where the listing was last seen.
gone AS (
    SELECT
        snapshots.snapshot_date, earlier.neighbourhood_group, earlier.neighbourhood,
        earlier.room_type, earlier.let_type, true AS is_exit
    FROM rated AS earlier
    JOIN snapshots ON snapshots.previous_snapshot_date = earlier.snapshot_date AND is_matched
    ANTI JOIN (FROM present WHERE NOT is_entry) AS stayed
        ON stayed.previous_snapshot_date = earlier.snapshot_date
        AND stayed.listing_id = earlier.listing_id
),

-- Sums are rounded, so that the order in which rows are added leaves no trace.
totals AS (
    SELECT
        snapshot_date, neighbourhood_group, neighbourhood, room_type, let_type,
        count(listing_id) AS n_listings,
        count(*) FILTER (nights > 0) AS n_active,
        round(coalesce(fsum(nights), 0), 1) AS total_nights,
        round(if(n_active = 0, 0, fsum(nights * rate)), 2) AS total_revenue,
        median(nights) FILTER (nights > 0) AS median_nights,
        median(nights * rate) FILTER (nights > 0) AS median_revenue,
        100 * list_max(map_values(histogram(host_id))) / n_listings AS largest_host_pct,
        count(*) FILTER (is_entry) AS n_entries,
        count(*) FILTER (is_exit) AS n_exits,
        round(if(n_listings = 0, 0, fsum(new_nights)), 1) AS total_new_nights,
        round(if(total_new_nights = 0, 0, fsum(new_nights * rate)), 2) AS total_new_revenue
    FROM (FROM present UNION ALL BY NAME FROM gone)
    GROUP BY snapshot_date, neighbourhood_group, neighbourhood, room_type, let_type
)

SELECT
    snapshot_date,
    neighbourhood_group,
    neighbourhood,
    room_type,
    let_type,
    n_listings,
    if(has_reviews, n_active, NULL) AS active_listings,
    if(has_reviews, total_nights, NULL) AS nights,
    if(has_reviews, total_revenue, NULL) AS revenue,
    median_nights,
    median_revenue,
    previous_snapshot_date,
    if(is_matched, n_entries, NULL) AS entries,
    if(is_matched, n_exits, NULL) AS exits,
    if(is_matched AND has_reviews, total_new_nights, NULL) AS nights_since_previous,
    if(is_matched AND has_reviews, total_new_revenue, NULL) AS revenue_since_previous,
    price_basis_changed,
    largest_host_pct
FROM totals
JOIN snapshots USING (snapshot_date)
ORDER BY snapshot_date, neighbourhood_group, neighbourhood, room_type, let_type
