SELECT city, snapshot_date, source_file, source_row, {listing_columns}
FROM listing_entries
JOIN listing_files USING (city, content)
