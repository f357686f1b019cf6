SELECT
    forecast_date,
    sum(expected_clickouts) AS clickouts,
    sum(expected_bookings) AS bookings,
    sum(expected_cost) AS cost,
    sum(expected_revenue) AS revenue,
    100 * sum(expected_bookings) / nullif(sum(expected_clickouts), 0) AS c2b_pct
FROM conversion_outlook
GROUP BY forecast_date
ORDER BY forecast_date
