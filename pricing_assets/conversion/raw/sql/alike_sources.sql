-- New sources that have another's clickouts on most days that they share. One small total, or the
-- same one every day, could be chance.
WITH totals AS (
    SELECT source, date, list(DISTINCT n_clickouts) AS sent
    FROM metric_file_days
    JOIN deliveries USING (content)
    WHERE n_clickouts > 0
    GROUP BY source, date
),

compared AS (
    SELECT added.source, other.source AS old, list_intersect(added.sent, other.sent)[1] AS shared
    FROM totals AS added
    JOIN totals AS other USING (date)
    WHERE list_contains($added, added.source) AND NOT list_contains($added, other.source)
)

SELECT source, old
FROM compared
GROUP BY source, old
HAVING 2 * count(shared) > count(*) AND (count(DISTINCT shared) > 1 OR max(shared) > 100)
ORDER BY source, old
