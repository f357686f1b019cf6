-- By month of the year, as the outlook's first and last months are each a part of one.
SELECT month(date) AS month_of_year, sum(expected_nights) AS nights, sum(expected_rent) AS rent
FROM booking_outlook
WHERE listing_id = $id
GROUP BY month_of_year
