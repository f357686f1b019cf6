-- Run on ranges built with a night_spread of 0: the spread that takes their coverage to 80%.
WITH asked AS (
    SELECT
        listing_id,
        ln(price / recommended_price) AS error,
        ln(if(error > 0, price_high, price_low) / recommended_price) AS reach,
        sqrt(greatest(error ** 2 - reach ** 2, 0)) AS needed_spread,
        price BETWEEN base_low AND base_high AS is_in_base_range
    FROM nightly_prices
    JOIN nightly_bases USING (listing_id)
    WHERE is_available AND price > 0 AND price_low > 0
        AND listing_id IN (SELECT listing_id FROM sampled)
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
