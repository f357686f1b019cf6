SELECT
    city, snapshot_date, source_file, source_row, {listing_columns},
    quoted_check_in, quoted_check_out, quoted_discount
FROM listing_entries
JOIN listing_files USING (city, content)
