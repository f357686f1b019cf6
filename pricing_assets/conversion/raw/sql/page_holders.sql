-- For each page of the days being redone, the one content under which its rows are staged.
SELECT
    date,
    page,
    bool_or(is_read) AS is_read,
    arg_max(content, (is_read, content)) AS content,
    arg_max(first_row, (is_read, content)) AS top_row
FROM (SELECT *, content IN (SELECT unnest($read::INTEGER[])) AS is_read FROM metric_pages)
SEMI JOIN redone_days USING (date)
GROUP BY date, page
