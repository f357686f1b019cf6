-- The slope of log clicks on log price within pairs from $first_day, and its standard error.
WITH logs AS (
    SELECT hotel_id, advertiser_id, n_clickouts, ln(cost / n_clickouts) AS x, ln(n_clickouts) AS y
    FROM conversion_history
    SEMI JOIN (FROM conversion_days WHERE NOT is_partial) USING (date)
    ANTI JOIN jumped USING (hotel_id, advertiser_id)
    WHERE date >= $first_day AND n_clickouts > 0 AND cost > 0
),

by_pair AS (
    -- A busy pair's clicks are the less noisy, up to a point.
    SELECT
        count(*) / (1 / avg(n_clickouts) + 0.05) AS weight,
        count(*) - 1 AS degrees,
        var_pop(x) AS xx,
        covar_pop(x, y) AS xy,
        var_pop(y) AS yy
    FROM logs
    GROUP BY hotel_id, advertiser_id
    HAVING avg(n_clickouts) >= 5
),

sums AS (
    SELECT sum(weight * xx) AS xx, sum(weight * xy) AS xy, sum(weight * yy) AS yy, sum(degrees) AS n
    FROM by_pair
)

SELECT round(xy / xx, 9), sqrt(greatest(yy - xy ** 2 / xx, 0) / xx / greatest(n - 1, 1))
FROM sums
WHERE xx > 1e-9
