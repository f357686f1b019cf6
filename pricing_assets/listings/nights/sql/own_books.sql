-- The listings that are matched to a unit, and their hosts' others, for which time moves on too.
WITH hosts AS (
    SELECT host_id FROM price_recommendations SEMI JOIN units USING (listing_id)
)

SELECT
    listing_id,
    rooms,
    greatest((SELECT max(as_of) FROM units), rules.first_date) AS today,
    is_current
FROM price_recommendations
LEFT JOIN units USING (listing_id)
CROSS JOIN nightly_rules AS rules
WHERE unit IS NOT NULL OR host_id IN (FROM hosts)
