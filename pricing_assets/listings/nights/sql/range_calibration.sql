-- Run on ranges built with a night_spread of 0: the spread that takes their coverage to 80%.
{with_market_nights},

asked AS (
    SELECT
        listing_id,
        ln(price / market_price) AS error,
        if(error > 0, reach_up, reach_down) AS reach,
        sqrt(greatest(error ** 2 - reach ** 2, 0)) AS needed_spread,
        price BETWEEN market_low AND market_high AS is_in_base_range
    FROM market_nights
),

spread AS (
    SELECT quantile_disc(needed_spread, 0.8) AS night_spread FROM asked
)

SELECT
    any_value(night_spread) AS night_spread,
    100 * avg((needed_spread <= night_spread)::INTEGER) AS coverage_pct,
    100 * avg(is_in_base_range::INTEGER) AS base_coverage_pct,
    count(DISTINCT listing_id) AS n_listings
FROM asked, spread
HAVING count(*) > 0
