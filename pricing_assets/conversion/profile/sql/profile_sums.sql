-- The sums that the profile follows from, for each hotel and one more column, which is filled in.
SELECT
    hotel_id,
    {column},
    count(*) AS n_rows,
    count(*) FILTER (n_bookings = 0) AS n_zeros,
    sum(n_clickouts::DOUBLE) AS clicks,
    sum(n_bookings) AS bookings,
    sum(rate) AS rates,
    sum(n_clickouts::DOUBLE * n_clickouts) AS clicks_squared,
    sum(n_bookings * n_bookings) AS bookings_squared,
    sum(rate * rate) AS rates_squared
FROM (SELECT *, 100 * n_bookings / n_clickouts AS rate FROM conversion_history WHERE n_clickouts > 0)
GROUP BY hotel_id, {column}
