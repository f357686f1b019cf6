WITH named AS (
    SELECT unnest(flatten([
        map_keys(comparables_pinned),
        list_filter(map_keys(comparables_excluded), lambda id: id <> '{every_listing}'),
        flatten(map_values(comparables_excluded))
    ])) AS listing_id
    FROM comparable_rules
),

pinned AS (
    SELECT unnest(flatten(map_values(comparables_pinned))) AS listing_id
    FROM comparable_rules
),

unused AS (
    FROM named ANTI JOIN current_listings USING (listing_id)
    UNION
    FROM pinned ANTI JOIN comparable_pool USING (listing_id)
)

SELECT
    count(*),
    'They are not in the newest snapshot, or have no real price: '
        || string_agg(listing_id, ', ' ORDER BY listing_id)
FROM unused
