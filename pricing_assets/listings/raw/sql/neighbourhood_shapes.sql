-- Outlines of different files may overlap, so one file is taken whole: the one that names most
-- neighbourhoods of the newest snapshot, and of those the last to arrive.
WITH listed AS (
    SELECT DISTINCT neighbourhood
    FROM listing_entries
    WHERE content = (SELECT arg_max(content, snapshot_date) FROM listing_files WHERE is_trusted)
),

chosen AS (
    SELECT content
    FROM shape_entries
    JOIN deliveries USING (content)
    LEFT JOIN listed USING (neighbourhood)
    GROUP BY content, arrival
    ORDER BY count(listed.neighbourhood) DESC, arrival DESC
    LIMIT 1
)

SELECT neighbourhood, neighbourhood_group, geometry
FROM shape_entries
SEMI JOIN chosen USING (content)
