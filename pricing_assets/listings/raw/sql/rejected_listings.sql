SELECT city, snapshot_date, source_file, source_row, listing_id, reason, detail
FROM listing_entries
JOIN listing_files USING (city, content)
WHERE reason IS NOT NULL
