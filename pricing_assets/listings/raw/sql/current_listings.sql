WITH newer_files AS (
    SELECT
        city,
        max(files.snapshot_date) AS snapshot_date,
        arg_max(content, files.snapshot_date) AS content
    FROM listing_files AS files
    JOIN (SELECT DISTINCT city, snapshot_date FROM modelled_listings) AS priced USING (city)
    WHERE is_trusted AND files.snapshot_date > priced.snapshot_date
    GROUP BY city
),

newer AS (
    SELECT city, snapshot_date, {listing_columns}
    FROM listing_entries
    JOIN newer_files USING (city, content)
    WHERE reason IN {price_reasons}
)

SELECT city, snapshot_date, {listing_columns}
FROM modelled_listings
ANTI JOIN newer_files USING (city)

UNION ALL

SELECT newer.* REPLACE (priced.price AS price, {lasting_columns})
FROM newer
-- An id that is only a row number may be a stranger's, so the place must be the same too.
LEFT JOIN modelled_listings AS priced
    ON priced.city = newer.city AND priced.listing_id = newer.listing_id
    AND abs(priced.latitude - newer.latitude) + abs(priced.longitude - newer.longitude) < {degrees}
