-- Whether one file has another's clickouts on most days that they share, give or take the 1% that
-- platforms strike out later, and on no day more bookings, but on some day fewer.
SELECT
    2 * count_if(abs(one.n_clickouts - other.n_clickouts) <= 0.01 * other.n_clickouts) >= count(*)
    AND bool_and(one.n_bookings <= other.n_bookings)
    AND bool_or(one.n_bookings < other.n_bookings)
FROM metric_file_days AS one
JOIN metric_file_days AS other USING (date)
WHERE one.content = $one AND other.content = $other
