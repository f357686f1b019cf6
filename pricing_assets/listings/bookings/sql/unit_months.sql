-- `comparables` has each listing's comparables by month.
WITH stay_nights AS (
    SELECT
        unit, status, booked_on, check_in,
        -- Where a file does not date a cancellation, the stay is taken never to have stood.
        CASE WHEN status = 'cancelled' THEN coalesce(cancelled_on, booked_on) END AS cancelled_on,
        revenue / (check_out - check_in) AS revenue,
        rent / (check_out - check_in) AS rent,
        other_revenue / (check_out - check_in) AS other_revenue,
        unnest(range(check_in, check_out, INTERVAL 1 DAY))::DATE AS night
    FROM raw_reservations
),

flagged AS (
    SELECT
        stay_nights.*,
        rooms,
        status = 'confirmed' AS is_sold,
        (as_of - INTERVAL 1 YEAR)::DATE AS a_year_ago,
        CASE
            WHEN check_in <= a_year_ago OR status = 'blocked' THEN is_sold
            WHEN NOT shows_future THEN false
            WHEN is_sold THEN booked_on <= a_year_ago
            ELSE coalesce(booked_on <= a_year_ago AND cancelled_on > a_year_ago, false)
        END AS stood_a_year_ago
    FROM stay_nights
    JOIN units USING (unit)
),

blocks AS (
    SELECT unit, date_trunc('month', night)::DATE AS month, sum(n_blocked) AS n_blocked
    FROM (
        SELECT
            unit, night,
            greatest(any_value(rooms) - count(*) FILTER (is_sold), 0) AS n_unsold,
            least(count(*) FILTER (status = 'blocked'), n_unsold) AS n_blocked
        FROM flagged
        JOIN units USING (unit, rooms)
        WHERE night >= first_night
            AND unit IN (SELECT unit FROM raw_reservations WHERE status = 'blocked')
        GROUP BY unit, night
    )
    GROUP BY ALL
),

sums AS (
    SELECT
        unit,
        date_trunc('month', night)::DATE AS month,
        count(*) FILTER (is_sold) AS nights,
        sum(revenue) FILTER (is_sold) AS revenue,
        sum(rent) FILTER (is_sold) AS rent,
        avg(rent) FILTER (is_sold) AS adr,
        sum(other_revenue) AS other_revenue,
        bool_or(stood_a_year_ago IS NULL) AS lacks_booking_dates,
        count(*) FILTER (stood_a_year_ago) AS nights_then,
        sum(revenue) FILTER (stood_a_year_ago) AS revenue_then,
        avg(rent) FILTER (stood_a_year_ago) AS adr_then
    FROM flagged
    GROUP BY ALL
),

spans AS (
    SELECT
        unit, listing_id, rooms, rooms_from, as_of, first_night,
        count(revenue) > 0 AS is_priced,
        unnest(generate_series(
            date_trunc('month', least(first_night, min(check_in) FILTER (other_revenue <> 0))),
            greatest(as_of + 364, max(check_out - 1) FILTER (status = 'confirmed'))::TIMESTAMP,
            INTERVAL 1 MONTH
        ))::DATE AS month
    FROM units
    LEFT JOIN (SELECT * EXCLUDE (listing_id) FROM raw_reservations) USING (unit)
    GROUP BY unit, listing_id, rooms, rooms_from, as_of, first_night
),

months AS (
    SELECT
        unit, listing_id, month,
        last_day(month) < as_of AS is_complete,
        greatest(
            last_day(month) + 1 - greatest(month, first_night) - coalesce(n_blocked, 0)
                + (rooms - 1) * greatest(last_day(month) + 1 - greatest(month, rooms_from), 0),
            0
        ) AS available_nights,
        coalesce(nights, 0) AS nights,
        CASE WHEN coalesce(nights, 0) > 0 THEN revenue WHEN is_priced THEN 0 END AS revenue,
        CASE WHEN coalesce(nights, 0) > 0 THEN rent WHEN is_priced THEN 0 END AS rent,
        adr,
        other_revenue,
        CASE WHEN lacks_booking_dates IS NOT true THEN coalesce(nights_then, 0) END AS nights_then,
        CASE
            WHEN lacks_booking_dates THEN NULL
            WHEN nights_then > 0 THEN revenue_then
            WHEN is_priced THEN 0
        END AS revenue_then,
        CASE WHEN NOT lacks_booking_dates THEN adr_then END AS adr_then
    FROM spans
    LEFT JOIN sums USING (unit, month)
    LEFT JOIN blocks USING (unit, month)
)

SELECT
    now.unit,
    now.listing_id,
    now.month,
    now.is_complete,
    now.available_nights,
    now.nights,
    CASE WHEN now.available_nights > 0
        THEN round(least(100 * now.nights / now.available_nights, 100), 2) END AS occupancy_pct,
    round(now.adr, 2) AS adr,
    round(coalesce(now.adr * now.nights, now.rent) / nullif(now.available_nights, 0), 2) AS revpar,
    round(now.revenue, 2) AS revenue,
    round(now.rent, 2) AS rent,
    round(now.other_revenue, 2) AS other_revenue,
    before.nights_then AS last_year_nights,
    CASE WHEN before.available_nights > 0 AND before.nights_then IS NOT NULL
        THEN round(least(100 * before.nights_then / before.available_nights, 100), 2)
    END AS last_year_occupancy_pct,
    round(before.adr_then, 2) AS last_year_adr,
    round(
        coalesce(before.adr_then * before.nights_then, before.revenue_then)
            / nullif(before.available_nights, 0),
        2
    ) AS last_year_revpar,
    round(before.revenue_then, 2) AS last_year_revenue,
    before.nights AS last_year_final_nights,
    round(before.revenue, 2) AS last_year_final_revenue,
    comparables.occupancy_pct AS comparables_occupancy_pct,
    comparables.price AS comparables_price
FROM months AS now
LEFT JOIN months AS before ON before.unit = now.unit AND before.month = now.month - INTERVAL 1 YEAR
LEFT JOIN comparables ON comparables.listing_id = now.listing_id AND comparables.month = now.month
ORDER BY now.unit, now.month
