-- Pairs of titles under which files list one and the same stay.
WITH coded AS (
    SELECT DISTINCT
        reservation_id, check_in, coalesce(entries.unit, listing_id, files.unit) AS title
    FROM reservation_entries AS entries
    JOIN reservation_files AS files USING (content)
    WHERE length(reservation_id) >= $code_length AND NOT contains(reservation_id, '@')
)

SELECT DISTINCT one.title, other.title
FROM coded AS one
JOIN coded AS other USING (reservation_id, check_in)
WHERE one.title < other.title
ORDER BY ALL
