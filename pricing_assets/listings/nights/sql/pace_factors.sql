-- For each listing and period, 1 + $pace × (its share of closed nights − its peers').
WITH on_sale AS (
    -- The closed end of a calendar is only not yet on sale.
    FROM listing_nights
    QUALIFY last_date <= max(last_date) FILTER (is_available) OVER (PARTITION BY listing_id)
),

counted AS (
    SELECT
        listing_id, period, let_type, room_type, is_available,
        least(last_date - today + 1, (period + 1) * $period_nights)
            - greatest(first_date - today, period * $period_nights) AS n_nights
    FROM on_sale
    JOIN listings USING (listing_id)
    CROSS JOIN range($n_periods) AS periods (period)
    WHERE n_nights > 0 AND is_available IS NOT NULL
),

shares AS (
    SELECT
        listing_id, period, let_type, room_type,
        coalesce(sum(n_nights) FILTER (NOT is_available), 0) / sum(n_nights) AS share,
        -- A listing that is closed throughout may be away rather than full, and sets no standard.
        CASE WHEN bool_or(is_available) THEN share END AS standard
    FROM counted
    GROUP BY listing_id, period, let_type, room_type
),

theirs AS (
    SELECT pairs.listing_id, period, sum(standard) AS total, count(standard) AS n
    FROM comparable_listings AS pairs
    JOIN shares ON shares.listing_id = pairs.comparable_id
    GROUP BY pairs.listing_id, period
),

-- The city's listings of the same kind count as two more comparables.
leads AS (
    SELECT
        listing_id,
        period,
        share - (
            coalesce(total, 0) + 2 * avg(standard) OVER (PARTITION BY period, let_type, room_type)
        ) / (coalesce(n, 0) + 2) AS lead
    FROM shares
    LEFT JOIN theirs USING (listing_id, period)
)

SELECT listing_id, list(round(1 + $pace * coalesce(lead, 0), 4) ORDER BY period) AS pace_factors
FROM listings
CROSS JOIN range($n_periods) AS periods (period)
LEFT JOIN leads USING (listing_id, period)
GROUP BY listing_id
