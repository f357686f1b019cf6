-- Pairs of the files just read that disagree on most of their shared clickouts, counted by rows
-- or by clicks.
WITH sent AS (
    SELECT content, date, hotel_id, advertiser_id, n_clickouts
    FROM staged_metric_entries
    WHERE content IN (SELECT unnest($contents))
),

shared AS (
    SELECT
        one.content AS one,
        other.content AS other,
        greatest(one.n_clickouts, other.n_clickouts) AS weight,
        one.n_clickouts <> other.n_clickouts AS differs
    FROM sent AS one
    JOIN sent AS other USING (date, hotel_id, advertiser_id)
    WHERE one.content < other.content AND one.n_clickouts + other.n_clickouts > 0
)

SELECT one, other, count(*) AS n_shared, count(*) FILTER (differs) AS n_differing
FROM shared
GROUP BY one, other
HAVING 2 * n_differing > n_shared OR 2 * sum(weight) FILTER (differs) > sum(weight)
ORDER BY one, other
