-- This month and the next. The rows without a unit are their totals.
WITH to_come AS (
    SELECT
        unit,
        date_trunc('month', date)::DATE AS month,
        sum(expected_nights - booked_nights) AS more_nights,
        sum(expected_revenue - booked_revenue) AS more_revenue
    FROM booking_outlook
    GROUP BY ALL
)

SELECT
    unit,
    month,
    sum(nights) AS nights,
    sum(revenue) AS revenue,
    sum(nights + coalesce(more_nights, 0)) AS expected_nights,
    sum(revenue + coalesce(more_revenue, 0)) AS expected_revenue,
    CASE WHEN bool_and(last_year_nights IS NOT NULL) THEN sum(last_year_nights) END
        AS last_year_nights,
    CASE WHEN bool_and(last_year_revenue IS NOT NULL) THEN sum(last_year_revenue) END
        AS last_year_revenue,
    CASE WHEN bool_and(last_year_final_nights IS NOT NULL) THEN sum(last_year_final_nights) END
        AS final_nights,
    CASE WHEN bool_and(last_year_final_revenue IS NOT NULL) THEN sum(last_year_final_revenue) END
        AS final_revenue
FROM unit_months
LEFT JOIN to_come USING (unit, month)
WHERE unit IN (SELECT unnest($names::VARCHAR[]))
    AND date_diff('month', $as_of::DATE, month) BETWEEN 0 AND $months - 1
GROUP BY GROUPING SETS ((unit, month), (month))
ORDER BY month
