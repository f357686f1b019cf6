-- Takes `listings` (listing_id, today, own_stay, usual_stay) and `known`, as in known_nights.sql.
WITH runs AS (
    SELECT
        listing_id,
        greatest(known.first_date, today) AS first_night,
        least(known.last_date, today + (rules.last_date - rules.first_date)::INTEGER) AS last_night,
        is_available,
        price,
        greatest(coalesce(own_stay, known.minimum_nights, usual_stay), 1) AS stay,
        coalesce(own_stay, usual_stay) >= $monthly_nights AS is_monthly
    FROM listings
    LEFT JOIN known USING (listing_id)
    CROSS JOIN nightly_rules AS rules
    WHERE first_night <= last_night
),

bordered AS (
    SELECT
        *,
        lag(last_night) OVER in_time = first_night - 1 AS follows,
        follows AND lag(is_available) OVER in_time = is_available AS continues,
        follows AND NOT lag(is_available) OVER in_time AS follows_closed,
        lead(first_night) OVER in_time = last_night + 1 AND NOT lead(is_available) OVER in_time
            AS precedes_closed
    FROM runs
    WINDOW in_time AS (PARTITION BY listing_id ORDER BY first_night)
),

-- Open nights in a row are one stretch, even where their prices or minimum stays differ.
stretches AS (
    SELECT
        *,
        count(*) FILTER (continues IS NOT true) OVER (PARTITION BY listing_id ORDER BY first_night)
            AS stretch
    FROM bordered
),

-- A monthly let's minimum may be the law's, so it is never shortened.
gaps AS (
    SELECT listing_id, stretch, max(last_night) - min(first_night) + 1 AS gap_nights
    FROM stretches
    WHERE is_available
    GROUP BY listing_id, stretch
    HAVING gap_nights <= $most_gap_nights
        AND bool_or(follows_closed) AND bool_or(precedes_closed)
        AND max(stay) < $monthly_nights AND bool_or(is_monthly) IS NOT true
)

SELECT
    listing_id,
    first_night AS first_date,
    last_night AS last_date,
    is_available,
    price,
    least(stay, gap_nights) AS minimum_nights,
    gap_nights,
    CASE WHEN gap_nights IS NOT NULL THEN $gap_discount END AS gap_discount
FROM stretches
LEFT JOIN gaps USING (listing_id, stretch)
ORDER BY listing_id, first_night
