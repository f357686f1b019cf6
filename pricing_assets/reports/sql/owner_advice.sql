-- The latest changes of advice for each listing, and the stays that were booked until the next.
WITH changes AS (
    FROM advice_history
    WHERE listing_id IN (SELECT unnest($ids::VARCHAR[]))
    QUALIFY (price, advised_price, verdict) IS DISTINCT FROM
        lag((price, advised_price, verdict)) OVER (PARTITION BY listing_id ORDER BY advised_on)
),

advice AS (
    SELECT *, lead(advised_on) OVER (PARTITION BY listing_id ORDER BY advised_on) AS replaced_on
    FROM changes
    QUALIFY row_number() OVER (PARTITION BY listing_id ORDER BY advised_on DESC) <= $most
),

booked AS (
    SELECT
        advice.listing_id,
        advised_on,
        sum(check_out - check_in) AS nights,
        sum(rent) / sum(check_out - check_in) FILTER (rent IS NOT NULL) AS adr
    FROM advice
    JOIN raw_reservations AS stays ON stays.listing_id = advice.listing_id
    WHERE status = 'confirmed' AND booked_on > advised_on
        AND coalesce(booked_on <= replaced_on, true)
    GROUP BY ALL
)

SELECT
    advice.*,
    CASE WHEN as_of > advised_on THEN coalesce(booked.nights, 0) END AS booked_nights,
    booked.adr AS booked_adr
FROM advice
LEFT JOIN booked USING (listing_id, advised_on)
LEFT JOIN units USING (listing_id)
ORDER BY advised_on DESC
