SELECT
    count(*) AS n_listings,
    count(*) FILTER (let_type = 'nightly') AS n_nightly,
    median(price) FILTER (let_type = 'nightly' AND gap_pct IS NOT NULL) AS median_price,
    median(nights_l365d) FILTER (let_type = 'nightly' AND nights_l365d > 0) AS median_nights,
    median(revenue_l365d) FILTER (let_type = 'nightly' AND nights_l365d > 0) AS median_revenue
FROM price_recommendations
LEFT JOIN listing_revenue USING (listing_id)
