-- Takes the table `asked`. An id that is only a row number may be a stranger's too, so the place
-- must also lie within $degrees of the listing.
WITH matched AS (
    SELECT
        asked.row, listed.listing_id,
        coalesce(asked.is_monthly <> ({let_type} = 'monthly'), false) AS is_let_otherwise,
        asked.recommended_price / price_estimates.recommended_price AS price_ratio
    FROM asked
    JOIN current_listings AS listed ON listed.listing_id = asked.listing_id::VARCHAR
    JOIN price_estimates ON price_estimates.listing_id = listed.listing_id
    WHERE abs(asked.latitude - listed.latitude) + abs(asked.longitude - listed.longitude) < $degrees
)

SELECT
    matched.row,
    is_let_otherwise,
    nights_basis,
    expected_nights,
    typical_revenue * price_ratio AS typical_revenue,
    revenue_low * price_ratio AS revenue_low,
    revenue_high * price_ratio AS revenue_high,
    nightly_rate * price_ratio AS nightly_rate,
    expected_revenue * price_ratio AS expected_revenue
FROM matched
JOIN listing_revenue USING (listing_id)
WHERE expected_nights IS NOT NULL
