WITH runs AS (
    SELECT calendar.*
    FROM raw_calendar AS calendar
    JOIN nightly_rules USING (city, snapshot_date)
),

each_night AS (
    SELECT
        city,
        listing_id,
        first_date + unnest(range(last_date - first_date + 1))::INTEGER AS date,
        price,
        is_available
    FROM runs
)

SELECT bases.*, each_night.date, each_night.price, each_night.is_available
FROM each_night
JOIN nightly_bases AS bases USING (city, listing_id)
