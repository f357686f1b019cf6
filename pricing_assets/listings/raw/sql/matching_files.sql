-- The snapshots that each calendar or reviews file is about: it shares a tenth of their listings,
-- or they share a tenth of its. Another city's file shares none.
WITH mentioned AS (
    SELECT content, listing_id, count(*) OVER (PARTITION BY content) AS n_mentioned
    FROM mentioned_listings
),

listed AS (
    SELECT snapshot_date, listing_id, n_rows AS n_listed
    FROM listing_entries
    JOIN listing_files USING (content)
)

SELECT content, snapshot_date
FROM mentioned
JOIN listed USING (listing_id)
GROUP BY content, snapshot_date
HAVING 10 * count(*) >= least(any_value(n_mentioned), any_value(n_listed))
