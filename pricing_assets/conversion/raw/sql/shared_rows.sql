-- Whether two files disagree on most of their shared clickouts, counted by rows or by clicks.
WITH sent AS (
    SELECT days.content, entries.date, hotel_id, advertiser_id, entries.n_clickouts
    FROM staged_metric_entries AS entries
    JOIN metric_file_days AS days USING (digest)
    WHERE days.content IN ($one, $other)
),

shared AS (
    SELECT max(n_clickouts) AS weight, min(n_clickouts) <> max(n_clickouts) AS differs
    FROM sent
    GROUP BY date, hotel_id, advertiser_id
    HAVING count(*) = 2 AND weight > 0
)

SELECT
    count(*) AS n_shared,
    count(*) FILTER (differs) AS n_differing,
    2 * n_differing > n_shared OR 2 * sum(weight) FILTER (differs) > sum(weight)
FROM shared
