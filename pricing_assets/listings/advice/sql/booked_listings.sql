-- current_listings, in which a host's own books replace the scraped calendar, and show guests
-- who wrote no review.
WITH open_nights AS (
    SELECT
        listing_id,
        count(*) FILTER (is_open AND ahead < 30) AS open_30,
        count(*) FILTER (is_open AND ahead < 60) AS open_60,
        count(*) FILTER (is_open) AS open_365
    FROM (
        SELECT
            listing_id,
            booked_nights + blocked_nights < rooms AS is_open,
            date - min(date) OVER () AS ahead
        FROM booking_outlook
        JOIN units USING (listing_id)
        WHERE is_current
    )
    GROUP BY listing_id
),

guests AS (
    SELECT listing_id, max(check_in) AS last_arrival, count(*) AS n_stays
    FROM raw_reservations
    JOIN current_listings USING (listing_id)
    WHERE status = 'confirmed' AND check_in > snapshot_date - 365
        AND check_in <= (SELECT max(as_of) FROM units)
    GROUP BY listing_id
)

SELECT current_listings.* REPLACE (
    coalesce(open_30, availability_30) AS availability_30,
    coalesce(open_60, availability_60) AS availability_60,
    coalesce(open_365, availability_365) AS availability_365,
    coalesce(open_365 > 0, has_availability) AS has_availability,
    greatest(last_arrival, last_review) AS last_review,
    greatest(n_stays, number_of_reviews_ltm) AS number_of_reviews_ltm
)
FROM current_listings
LEFT JOIN open_nights USING (listing_id)
LEFT JOIN guests USING (listing_id)
