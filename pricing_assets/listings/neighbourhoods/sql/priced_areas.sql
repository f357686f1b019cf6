-- The newest priced snapshot of neighbourhood_markets, with the prices of each row's let type.
WITH newest AS (
    FROM neighbourhood_prices
    QUALIFY snapshot_date = max(snapshot_date) OVER ()
),

prices AS (
    SELECT
        *, 'nightly' AS let_type, n_listings AS n_priced, same_listing_change_pct AS change_pct
    FROM newest
    UNION ALL BY NAME
    SELECT
        * REPLACE (
            monthly_p25 AS p25, monthly_p50 AS p50, monthly_p75 AS p75, monthly_p90 AS p90,
            n_same_monthly_hosts AS n_same_hosts
        ),
        'monthly' AS let_type, n_monthly_listings AS n_priced, monthly_change_pct AS change_pct
    FROM newest
)

SELECT
    markets.* EXCLUDE (previous_snapshot_date, price_basis_changed),
    n_priced, p25, p50, p75, p90, change_pct, n_same_hosts,
    prices.previous_snapshot_date, prices.price_basis_changed
FROM neighbourhood_markets AS markets
JOIN prices
    ON prices.snapshot_date = markets.snapshot_date
    AND prices.room_type = markets.room_type
    AND prices.let_type = markets.let_type
    AND prices.neighbourhood IS NOT DISTINCT FROM markets.neighbourhood
    AND prices.neighbourhood_group IS NOT DISTINCT FROM markets.neighbourhood_group
WHERE n_priced > 0
ORDER BY markets.n_listings DESC, markets.neighbourhood, markets.neighbourhood_group
