-- The size and place of each listings file, and what tells a summary from a detailed one.
SELECT
    content,
    count(*) AS n_listings,
    quantile_cont(latitude, [0.05, 0.5, 0.95]) AS latitudes,
    quantile_cont(longitude, [0.05, 0.5, 0.95]) AS longitudes,
    max(last_review) AS last_review,
    count(coalesce(accommodates, bedrooms)) > 0 AS is_detailed,
    arg_min(hash(listing_id, price, last_scraped, last_review), source_row) AS first_row_hash
FROM listing_entries
WHERE reason IS NULL OR list_contains($price_reasons, reason)
GROUP BY content
