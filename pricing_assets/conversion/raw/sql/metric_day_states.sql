SELECT
    date,
    hash(sum(hash(hash(
        page, first_row, arrival, source_file, part, is_needed, defines_day, is_stray, $is_summed
    )))) AS digest,
    CASE WHEN count(*) FILTER (is_needed) = 1 AND NOT bool_or(is_stray)
        THEN any_value(page) FILTER (is_needed)
    END AS only_page,
    CASE WHEN only_page IS NOT NULL THEN any_value(mentions.first_row) FILTER (is_needed) END
        AS top_row
FROM mentions
WHERE is_needed OR defines_day
GROUP BY date
