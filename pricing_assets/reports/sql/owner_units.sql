-- Every unit, and the wanted listings that have no reservations.
SELECT
    unit, listing_id, titles, as_of, rooms, coalesce(unit, name, 'Listing ' || listing_id) AS title,
    verdict, explanation, price, advised_price
FROM units
FULL JOIN price_recommendations USING (listing_id)
WHERE unit IS NOT NULL OR listing_id IN (SELECT unnest($wanted::VARCHAR[]))
ORDER BY title, listing_id
