-- The stored advice and today's, each with what the snapshots since have shown.
-- Reservations change a listing's advice between snapshots, so they date it.
WITH todays AS (
    SELECT
        greatest($today, as_of) AS advised_on, listing_id, price, recommended_price, advised_price,
        verdict
    FROM price_recommendations
    LEFT JOIN units USING (listing_id)
),

advice AS (
    SELECT advised_on, listing_id, price, recommended_price, advised_price, verdict
    FROM advice_history
    ANTI JOIN todays USING (advised_on, listing_id)
    WHERE (advised_on <> $today OR listing_id IN (SELECT listing_id FROM todays))
    AND NOT ($forgetting AND (
        advised_on NOT IN (
            SELECT snapshot_date FROM listing_files UNION SELECT as_of FROM reservation_files
        )
        OR listing_id NOT IN (SELECT listing_id FROM raw_listings WHERE listing_id IS NOT NULL)
    ))

    UNION ALL

    FROM todays
),

snapshots AS (
    SELECT snapshot_date, listing_id, max(price) AS price, max(number_of_reviews) AS n_reviews
    FROM raw_listings
    WHERE snapshot_date IN (SELECT snapshot_date FROM listing_files WHERE is_trusted)
        AND snapshot_date >= (SELECT min(advised_on) FROM advice)
    GROUP BY snapshot_date, listing_id
),

since AS (
    SELECT
        earlier.snapshot_date AS advised_on,
        listing_id,
        least(
            greatest(now.number_of_reviews - earlier.n_reviews, 0) * nights_per_review,
            $today - earlier.snapshot_date
        ) AS nights
    FROM snapshots AS earlier
    JOIN reviewed AS now USING (listing_id)
    WHERE earlier.snapshot_date < $today AND now.number_of_reviews + earlier.n_reviews IS NOT NULL
),

stayed AS (
    SELECT
        advised_on, listing_id,
        coalesce(
            sum(greatest(least(check_out, $today) - greatest(check_in, advised_on), 0))
                FILTER (status = 'confirmed'),
            0
        ) / any_value(rooms) AS nights
    FROM advice
    JOIN units USING (listing_id)
    JOIN raw_reservations USING (listing_id)
    WHERE is_current AND first_night <= advised_on AND advised_on < $today
    GROUP BY advised_on, listing_id
),

theirs AS (
    SELECT advised_on, pairs.listing_id, median(nights) AS nights
    FROM comparable_listings AS pairs
    JOIN since ON since.listing_id = pairs.comparable_id
    GROUP BY advised_on, pairs.listing_id
)

SELECT
    advice.*,
    later.snapshot_date AS next_priced_on,
    later.price AS next_price,
    round(coalesce(stayed.nights, since.nights)) AS nights_since,
    round(theirs.nights) AS comparables_nights_since
FROM advice
LEFT JOIN since USING (advised_on, listing_id)
LEFT JOIN stayed USING (advised_on, listing_id)
LEFT JOIN theirs USING (advised_on, listing_id)
ASOF LEFT JOIN (FROM snapshots WHERE price > 0) AS later
    ON later.listing_id = advice.listing_id AND later.snapshot_date > advice.advised_on
ORDER BY advice.advised_on, advice.listing_id
