-- A matched unit's own figures, per room, where its files cover a year. Nights that the files give
-- no amounts for are valued at the estimated rate.
WITH outlook AS (
    SELECT unit, sum(expected_nights) AS nights, sum(expected_rent) AS rent
    FROM booking_outlook
    GROUP BY unit
),

known AS (
    SELECT
        listing_id,
        least(units.nights_l365d, 365) AS past_nights,
        greatest(coalesce(units.revenue_l365d, past_nights * nightly_rate), 0) AS past_revenue,
        least(outlook.nights / rooms, 365) AS next_nights,
        greatest(coalesce(rent / rooms, next_nights * nightly_rate), 0) AS next_revenue,
        coalesce(next_revenue / nullif(next_nights, 0), nightly_rate) AS rate
    FROM units
    JOIN outlook USING (unit)
    JOIN revenue_estimates USING (listing_id)
    WHERE units.nights_l365d IS NOT NULL
)

SELECT *, 'reviews' AS nights_basis
FROM revenue_estimates
ANTI JOIN known USING (listing_id)

UNION ALL BY NAME

SELECT
    listing_id,
    round(rate, 2) AS nightly_rate,
    round(past_nights, 2) AS nights_l365d,
    round(past_revenue, 2) AS revenue_l365d,
    round(next_nights, 2) AS expected_nights,
    round(next_revenue, 2) AS expected_revenue,
    expected_revenue AS typical_revenue,
    -- A convention: one flat's year is taken to be known to within 30%, eight times in ten.
    round(0.7 * next_revenue, 2) AS revenue_low,
    round(1.3 * next_revenue, 2) AS revenue_high,
    'reservations' AS nights_basis
FROM known
ORDER BY listing_id
