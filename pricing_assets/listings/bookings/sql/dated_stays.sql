-- Stays with their dates as days from $origin, and their amounts by the night.
WITH numbered AS (
    SELECT unit, shows_future, row_number() OVER (ORDER BY unit) - 1 AS position
    FROM units
)

SELECT
    position AS unit,
    check_in - $origin AS check_in,
    check_out - $origin AS check_out,
    -- A statement shows a stay only once it has begun, so that is when it came on the books.
    (CASE WHEN shows_future THEN booked_on ELSE check_in END - $origin)::DOUBLE AS booked,
    (cancelled_on - $origin)::DOUBLE AS gone,
    status = 'confirmed' AS is_confirmed,
    status = 'blocked' AS is_blocked,
    revenue / (check_out - check_in) AS revenue,
    rent / (check_out - check_in) AS rent
FROM raw_reservations
JOIN numbered USING (unit)
ORDER BY ALL
