WITH unnested AS (
    SELECT city, snapshot_date, listing_id, unnest(runs) AS run
    FROM calendar_entries
    JOIN calendar_links USING (city, content, listing_id)
)

SELECT
    city, snapshot_date, listing_id, run.first_date, run.last_date, run.is_available, run.price,
    run.minimum_nights
FROM unnested
