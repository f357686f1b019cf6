-- The fields of `Extent`, in order, but for the last.
SELECT
    content, min(date), max(date), count(*), sum(n_rows), round(sum(n_bookings), 6),
    sum(n_clickouts), bool_and(is_adjustment), hash(sum(digest)), hash(sum(figures_digest))
FROM metric_file_days
WHERE NOT list_contains($stray_days::DATE[], date)
GROUP BY content
