-- A calendar may be newer than the last snapshot with prices, and then has new listings too.
WITH newcomers AS (
    SELECT * EXCLUDE (source_file, source_row)
    FROM raw_listings
    WHERE snapshot_date = $day
        AND snapshot_date <> (SELECT any_value(snapshot_date) FROM modelled_listings)
        AND listing_id NOT IN (SELECT listing_id FROM modelled_listings)
        AND latitude IS NOT NULL AND longitude IS NOT NULL AND room_type IS NOT NULL
    QUALIFY row_number() OVER (PARTITION BY listing_id ORDER BY source_row) = 1
)

FROM (FROM modelled_listings UNION ALL BY NAME FROM newcomers)
WHERE listing_id IN (SELECT listing_id FROM raw_calendar WHERE snapshot_date = $day)
