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
),

listings AS (
    SELECT city, snapshot_date, {listing_columns}
    FROM modelled_listings
    ANTI JOIN newer_files USING (city)

    UNION ALL

    SELECT newer.* REPLACE (priced.price AS price, {lasting_columns})
    FROM newer
    -- An id that is only a row number may be a stranger's, so the place must be the same too.
    LEFT JOIN modelled_listings AS priced
        ON priced.city = newer.city AND priced.listing_id = newer.listing_id
        AND abs(priced.latitude - newer.latitude) + abs(priced.longitude - newer.longitude)
                < {degrees}
)

SELECT listings.* REPLACE (
    coalesce(open_30, availability_30) AS availability_30,
    coalesce(open_60, availability_60) AS availability_60,
    coalesce(open_90, availability_90) AS availability_90,
    coalesce(open_365, availability_365) AS availability_365,
    coalesce(open_365 > 0, has_availability) AS has_availability
)
FROM listings
LEFT JOIN open_calendars USING (city, listing_id)
