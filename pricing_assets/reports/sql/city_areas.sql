-- One room type, the commonest among nightly lets, so that neighbourhoods can be compared.
WITH nightly AS (
    FROM neighbourhood_markets
    WHERE let_type = 'nightly'
        AND snapshot_date = (SELECT max(snapshot_date) FROM modelled_listings)
),

commonest AS (
    SELECT room_type
    FROM nightly
    GROUP BY room_type
    ORDER BY sum(n_listings) DESC, room_type
    LIMIT 1
)

SELECT
    markets.neighbourhood,
    markets.room_type,
    markets.n_listings,
    prices.p50,
    markets.active_listings,
    markets.median_nights,
    markets.median_revenue,
    markets.entries,
    markets.exits,
    prices.same_listing_change_pct,
    prices.n_same_listings
FROM nightly AS markets
SEMI JOIN commonest USING (room_type)
LEFT JOIN neighbourhood_prices AS prices
    ON prices.snapshot_date = markets.snapshot_date
    AND prices.room_type = markets.room_type
    AND prices.neighbourhood IS NOT DISTINCT FROM markets.neighbourhood
    AND prices.neighbourhood_group IS NOT DISTINCT FROM markets.neighbourhood_group
ORDER BY markets.n_listings DESC, markets.neighbourhood
LIMIT $most
