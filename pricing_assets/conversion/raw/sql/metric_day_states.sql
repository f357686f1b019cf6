SELECT
    date,
    hash(sum(hash(hash(
        page, first_row, arrival, source_file, part, is_needed, defines_day, is_stray, $is_summed
    )))) AS digest
FROM mentions
WHERE is_needed OR defines_day
GROUP BY date
