-- The last finished month, and its year up to it. The row without a unit is their total.
WITH months AS (
    SELECT
        *, (date_trunc('month', $as_of::DATE) - INTERVAL 1 MONTH)::DATE AS last_month
    FROM unit_months
    WHERE unit IN (SELECT unnest($names::VARCHAR[]))
),

periods AS (
    SELECT 'month' AS period, * FROM months WHERE month = last_month
    UNION ALL
    SELECT 'year', * FROM months WHERE month BETWEEN date_trunc('year', last_month) AND last_month
)

SELECT
    period,
    unit,
    any_value(last_month) AS last_month,
    sum(nights) AS nights,
    100 * sum(least(nights, available_nights)) / nullif(sum(available_nights), 0) AS occupancy_pct,
    sum(rent) / nullif(sum(nights) FILTER (rent IS NOT NULL), 0) AS adr,
    sum(revenue) AS revenue,
    sum(other_revenue) AS other_revenue,
    -- A part of last year would make any year look good.
    bool_and(last_year_final_nights IS NOT NULL) AS has_last_year,
    CASE WHEN has_last_year THEN sum(last_year_final_nights) END AS last_year_nights,
    CASE WHEN has_last_year THEN sum(last_year_final_revenue) END AS last_year_revenue,
    CASE WHEN bool_and(comparables_occupancy_pct IS NOT NULL)
        THEN avg(comparables_occupancy_pct) END AS comparables_occupancy_pct,
    NOT bool_and(is_complete) AS is_partial
FROM periods
GROUP BY GROUPING SETS ((period, unit), (period))
ORDER BY period, unit NULLS LAST
