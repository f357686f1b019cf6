-- Each title of each file, with the listing id that the file gives beside it.
WITH listed AS (
    SELECT
        coalesce(entries.unit, entries.listing_id, files.unit) AS title,
        entries.listing_id AS stated_id,
        precedence,
        max(booked_on) AS last_booked_on,
        bool_and(paid_on IS NULL) OR max(check_in) > any_value(as_of) + 14 AS shows_future
    FROM reservation_files AS files
    LEFT JOIN reservation_entries AS entries USING (content)
    WHERE source_row IS NOT NULL OR producer IS NOT NULL  -- an empty feed still tells of its unit
    GROUP BY title, stated_id, precedence
)

SELECT listed.*, as_of, producer IS NOT NULL AS is_feed
FROM listed
JOIN reservation_files USING (precedence)
ORDER BY NOT is_feed, as_of, precedence, last_booked_on NULLS FIRST, title
