-- The share of each trusted snapshot's listings that its calendar has.
SELECT snapshot_date, any_value(n_covered) / count(DISTINCT listing_id) AS coverage
FROM raw_listings
JOIN (
    SELECT snapshot_date, count(*) AS n_covered FROM calendar_links GROUP BY snapshot_date
) USING (snapshot_date)
WHERE snapshot_date IN (SELECT snapshot_date FROM listing_files WHERE is_trusted)
GROUP BY snapshot_date
