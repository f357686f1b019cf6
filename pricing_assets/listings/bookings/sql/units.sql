-- `named` has what the titles and settings say of each unit.
WITH nights AS (
    SELECT
        unit, night::DATE AS night, count(*) AS n_sold, count(nightly_rent) AS n_priced,
        sum(nightly_rent) AS rent
    FROM (
        SELECT
            unit, rent / (check_out - check_in) AS nightly_rent,
            unnest(range(check_in, check_out, INTERVAL 1 DAY)) AS night
        FROM raw_reservations
        WHERE status = 'confirmed'
    )
    GROUP BY ALL
),

placed AS (
    SELECT
        nights.*,
        as_of - night BETWEEN 1 AND 365 AS is_last_year,
        min(night) FILTER (n_sold > 1) OVER (PARTITION BY unit) AS first_shared
    FROM nights
    JOIN named USING (unit)
),

measured AS (
    SELECT
        unit,
        -- A flat is sold twice now and then, on paper. Several rooms are as a rule, from the time
        -- that the second one came.
        count(*) FILTER (n_sold > 1)
            > $shared_share * least(count(*), 30 + count(*) FILTER (night >= first_shared))
            AS has_several,
        CASE WHEN has_several THEN max(n_sold) ELSE 1 END AS rooms,
        CASE WHEN has_several THEN any_value(first_shared) END AS rooms_from,
        min(night) AS first_sold,
        coalesce(sum(n_sold) FILTER (is_last_year), 0) AS n_last_year,
        sum(rent) FILTER (is_last_year) / sum(n_priced) FILTER (is_last_year) AS adr
    FROM placed
    GROUP BY unit
)

SELECT
    named.* EXCLUDE (first_as_of),
    coalesce(rooms, 1) AS rooms,
    rooms_from,
    shows_future AND as_of + $days_late
        >= coalesce((SELECT max(snapshot_date) FROM current_listings), as_of) AS is_current,
    least(first_sold, first_as_of) AS first_night,
    CASE WHEN as_of - first_sold >= $year THEN least(n_last_year / rooms, 365) END AS nights_l365d,
    CASE WHEN nights_l365d = 0 THEN 0 WHEN adr >= 0 THEN round(nights_l365d * adr, 2) END
        AS revenue_l365d
FROM named
LEFT JOIN measured USING (unit)
ORDER BY unit
