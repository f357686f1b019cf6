-- For each listing with current books, a factor for each period from the nights that it will
-- leave unsold around then, against what is usual. docs/methods/bookings.md gives the reasons.
WITH periods AS (
    SELECT
        listing_id,
        (date - today) // $period_nights AS period,
        sum(rooms - blocked_nights) AS for_sale,
        sum(expected_nights) AS expected,
        sum(usual_nights) AS usual
    FROM booking_outlook
    JOIN own_books USING (listing_id)
    WHERE is_current AND date >= today
    GROUP BY ALL
),

-- A tenth more rooms than there are keeps the ratio finite for a unit that is sold out.
leads AS (
    SELECT
        listing_id,
        period,
        ln(
            (1 + sum(greatest(1.1 * for_sale - usual, 0)) OVER around)
                / (1 + sum(greatest(1.1 * for_sale - expected, 0)) OVER around)
        ) AS lead
    FROM periods
    WINDOW around AS (
        PARTITION BY listing_id ORDER BY period ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING
    )
),

-- A rise pays whether or not guests mind the price, and a cut only if they do. So a cut is halved,
-- unless the listing asks more than the market: prices that were raised must come down as fast.
factors AS (
    SELECT
        listing_id,
        period,
        exp(3 * $pace * if(lead < 0 AND advised_price <= recommended_price, lead / 2, lead))
            AS factor
    FROM leads
    JOIN price_recommendations USING (listing_id)
)

SELECT
    listing_id,
    list(round(least(greatest(factor, 1 - $pace), 1 + 2 * $pace), 4) ORDER BY period)
        AS pace_factors
FROM factors
GROUP BY listing_id
