-- A listing that a later calendar does not mention keeps its nights from an earlier one.
SELECT snapshot_date, listing_id, arg_max(content, precedence) AS content
FROM mentioned_listings
JOIN ties USING (content)
GROUP BY snapshot_date, listing_id
ORDER BY snapshot_date, listing_id
