WITH listings AS (
    SELECT latitude, longitude, license, {let_type} AS let_type
    FROM current_listings
),

neighbours AS (
    SELECT license, coalesce(license ILIKE '%exempt%', false) AS is_exempt
    FROM listings
    WHERE let_type = $let_type
    ORDER BY
        (latitude - $latitude) ^ 2 + ((longitude - $longitude) * cos(radians($latitude))) ^ 2,
        license
    LIMIT $neighbours
)

SELECT
    (SELECT 100 * avg((let_type = 'monthly')::INTEGER) FROM listings) AS monthly_pct,
    (SELECT count(license) > 0 FROM listings) AS has_licences,
    count(*) AS n_neighbours,
    100 * avg((license IS NOT NULL AND NOT is_exempt)::INTEGER) AS licensed_pct,
    100 * avg(is_exempt::INTEGER) AS exempt_pct
FROM neighbours
