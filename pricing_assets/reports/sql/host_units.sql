SELECT advice.*, revenue.typical_revenue, revenue.revenue_low, revenue.revenue_high
FROM price_recommendations AS advice
LEFT JOIN listing_revenue AS revenue USING (listing_id)
WHERE host_id = $host
ORDER BY money_at_stake DESC NULLS LAST, abs(gap_pct) DESC NULLS LAST, listing_id
