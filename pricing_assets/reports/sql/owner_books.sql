SELECT unit, date, booked_nights, blocked_nights
FROM booking_outlook
WHERE unit IN (SELECT unnest($names::VARCHAR[]))
QUALIFY row_number() OVER (PARTITION BY unit ORDER BY date) <= $n
ORDER BY unit, date
