SELECT
    snapshot_date,
    sum(n_listings) AS n_listings,
    sum(active_listings) AS active_listings,
    sum(entries) AS entries,
    sum(exits) AS exits,
    sum(nights) AS nights,
    sum(revenue) AS revenue,
    coalesce(bool_or(price_basis_changed), false) AS price_basis_changed
FROM neighbourhood_markets
GROUP BY snapshot_date
ORDER BY snapshot_date
