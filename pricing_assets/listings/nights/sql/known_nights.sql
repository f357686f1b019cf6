-- Runs of nights that are known to be open or closed. Takes `own_books`.
WITH scraped AS (
    -- An older snapshot's calendar is stale.
    SELECT listing_id, first_date, last_date, is_available, price, minimum_nights
    FROM raw_calendar
    WHERE snapshot_date = (SELECT any_value(snapshot_date) FROM current_listings)
),

own_nights AS (
    SELECT
        listing_id, rooms, is_current,
        today + unnest(range(last_date - first_date + 1))::INTEGER AS date
    FROM own_books
    CROSS JOIN nightly_rules
),

scraped_nights AS (
    SELECT *, first_date + unnest(range(last_date - first_date + 1))::INTEGER AS date
    FROM scraped
    SEMI JOIN own_books USING (listing_id)
),

-- Books that are not current can close a night, but cannot show that one is open.
overlaid AS (
    SELECT
        listing_id, date, price, minimum_nights,
        CASE
            WHEN booked_nights + blocked_nights >= rooms THEN false
            WHEN is_current THEN true
            ELSE scraped_nights.is_available
        END AS is_open
    FROM own_nights
    LEFT JOIN booking_outlook USING (listing_id, date)
    LEFT JOIN scraped_nights USING (listing_id, date)
),

numbered AS (
    SELECT
        *,
        date - row_number() OVER (
            PARTITION BY listing_id, is_open, price, minimum_nights ORDER BY date
        )::INTEGER AS run
    FROM overlaid
)

FROM scraped ANTI JOIN own_books USING (listing_id)

UNION ALL

SELECT listing_id, min(date), max(date), is_open, price, minimum_nights
FROM numbered
GROUP BY listing_id, is_open, price, minimum_nights, run
