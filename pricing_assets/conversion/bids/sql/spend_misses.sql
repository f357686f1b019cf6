-- The whole market's spend, new pairs included, on whole days when nearly all of a plan stood.
WITH planned AS (
    SELECT date, sum(expected_cost / spend_correction) AS expected
    FROM bid_history
    WHERE date BETWEEN $day::DATE - $n_days::INTEGER AND $day::DATE - 1
    GROUP BY date
    HAVING sum(expected_cost) FILTER (is_followed OR status = 'fixed') > 0.8 * sum(expected_cost)
),

spent AS (
    SELECT date, sum(cost) AS actual
    FROM conversion_history
    SEMI JOIN planned USING (date)
    GROUP BY date
)

SELECT round(actual / expected, 9)
FROM planned
JOIN spent USING (date)
JOIN conversion_days USING (date)
WHERE NOT is_partial AND actual > 0
ORDER BY date
