-- For the first few units without a listing, the setting that would give each the likeliest one.
WITH unmatched AS (
    SELECT unit, titles, count(*) OVER () AS n_units
    FROM units
    ANTI JOIN raw_listings USING (listing_id)
    ORDER BY unit
    LIMIT 20
),

free AS (
    SELECT
        listing_id, name,
        host_id IN (SELECT host_id FROM raw_listings SEMI JOIN units USING (listing_id)) AS is_own
    FROM raw_listings
    ANTI JOIN units USING (listing_id)
    QUALIFY snapshot_date = max(snapshot_date) OVER ()
),

likeliest AS (
    SELECT
        unit, titles, n_units, listing_id, name,
        jaro_winkler_similarity(lower(unit), lower(coalesce(name, '')))
            + 0.2 * coalesce(is_own, false)::INTEGER AS likeness
    FROM unmatched, free
    QUALIFY row_number() OVER (PARTITION BY unit ORDER BY likeness DESC, listing_id) = 1
)

SELECT
    any_value(n_units),
    'Check each id, and paste into pricing.toml:' || string_agg(
        format(
            E'\n[cities.{}.listings.{}]{}\nunit = {}',
            to_json(getvariable('partition_name')),
            to_json(CASE WHEN likeness >= 0.8 THEN listing_id ELSE 'id of ' || unit END),
            CASE WHEN likeness >= 0.8 THEN '  # ' || to_json(coalesce(name, '')) ELSE '' END,
            to_json(titles)
        ),
        '' ORDER BY unit
    )
FROM likeliest
