SELECT
    advice.*, if(position IS NULL, 0, advised_price - price) AS step,
    expected_revenue, revenue_low, revenue_high, nights_basis
FROM price_recommendations AS advice
LEFT JOIN listing_revenue AS revenue USING (listing_id)
WHERE host_id = $host
ORDER BY money_at_stake DESC NULLS LAST, abs(gap_pct) DESC NULLS LAST, listing_id
