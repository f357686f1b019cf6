-- From the listings themselves, as a city may be too small for a price model.
WITH listings AS (
    SELECT
        listing_id,
        {let_type} = 'nightly' AS is_nightly,
        if(listing_id IN ({placeholder_ids}), NULL, price) AS real_price
    FROM current_listings
)

SELECT
    count(*) AS n_listings,
    count(*) FILTER (is_nightly) AS n_nightly,
    median(real_price) FILTER (is_nightly) AS median_price,
    median(nights_l365d) FILTER (is_nightly AND nights_l365d > 0) AS median_nights,
    median(revenue_l365d) FILTER (is_nightly AND nights_l365d > 0) AS median_revenue
FROM listings
LEFT JOIN listing_revenue USING (listing_id)
