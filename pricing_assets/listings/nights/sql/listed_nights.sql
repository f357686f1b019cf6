SELECT bases.*, each_night.* EXCLUDE (city, listing_id)
FROM (
    SELECT
        city, listing_id, price, is_available, minimum_nights, gap_nights, gap_discount,
        first_date + unnest(range(last_date - first_date + 1))::INTEGER AS date
    FROM listing_nights
) AS each_night
JOIN nightly_bases AS bases USING (city, listing_id)
