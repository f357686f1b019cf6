-- What a file's earlier versions last said in one column of one of its rows, if the rest of the
-- counts is as it was.
WITH last_row AS (
    FROM staged_metric_entries
    WHERE content = $content AND row_offset = $row
),

latest AS (
    SELECT
        earlier.{column} AS figure,
        ('{column}' = 'n_clickouts' OR earlier.n_clickouts = last_row.n_clickouts)
        AND ('{column}' = 'n_bookings' OR earlier.n_bookings = last_row.n_bookings)
        AND earlier.{column} IS DISTINCT FROM last_row.{column} AS differs_only_there
    FROM last_row
    JOIN contested_entries AS earlier USING (date, hotel_id, advertiser_id)
    JOIN metric_pages AS pages ON (pages.date, pages.page) = (earlier.date, earlier.page)
    JOIN versions ON versions.content = pages.content
    ORDER BY arrival DESC
    LIMIT 1
)

SELECT figure
FROM latest
WHERE differs_only_there AND figure IS NOT NULL
