-- On days that several deliveries have sent, each part's figure after each one that said something
-- new. A figure is not new if it is what the same file sent last time or, for a file's first word
-- on it, what its series sent last. So a corrected figure outlasts the next routine export.
WITH sent AS (
    SELECT
        date, hotel_id, advertiser_id, part, series, file_id, arrival, batch, source_file,
        first_row + row_offset AS source_row,
        struct_pack(n_clickouts, n_bookings, cost, revenue, impressions, bid, signals) AS figure,
        lag(figure) OVER (
            PARTITION BY date, hotel_id, advertiser_id, file_id ORDER BY arrival
        ) AS own_before
    FROM contested_entries
    JOIN mentions USING (date, page)
    WHERE is_needed AND NOT is_stray
),

compared AS (
    SELECT
        *,
        -- Batch 0 came from format 1, where every name's figure counted.
        coalesce(own_before, if(batch > 0, lag(figure) OVER (
            PARTITION BY date, hotel_id, advertiser_id, series ORDER BY arrival
        ), NULL)) AS before
    FROM sent
    WHERE figure IS DISTINCT FROM own_before
),

news AS (
    SELECT
        *,
        figure.n_clickouts IS DISTINCT FROM before.n_clickouts
        OR figure.n_bookings IS DISTINCT FROM before.n_bookings AS has_new_counts
    FROM compared
    WHERE figure IS DISTINCT FROM before
),

-- A value that a file does not have, or merely repeats, stays as it was.
figures AS (
    SELECT
        date, hotel_id, advertiser_id, part, arrival, batch, source_file, source_row,
        last_value(if(has_new_counts, figure.n_clickouts, NULL) IGNORE NULLS) OVER so_far
            AS n_clickouts,
        last_value(if(has_new_counts, figure.n_bookings, NULL) IGNORE NULLS) OVER so_far
            AS n_bookings,
        {optional_metrics}
    FROM news
    WINDOW so_far AS (PARTITION BY date, hotel_id, advertiser_id, part ORDER BY arrival)
),

-- With replace_days, the files that last changed a day say which pairs it has.
whole_days AS (
    SELECT
        date, part, max(arrival) AS arrival, max(batch) AS batch,
        arg_max(source_file, arrival) AS source_file
    FROM mentions
    WHERE defines_day AND is_new
    GROUP BY date, part
),

kept AS (
    SELECT date, hotel_id, advertiser_id, part
    FROM contested_entries
    JOIN mentions USING (date, page)
    WHERE defines_day
),

-- A removal is a figure with no clickouts.
removals AS (
    SELECT DISTINCT
        date, hotel_id, advertiser_id, part, whole_days.arrival, whole_days.batch,
        whole_days.source_file
    FROM figures
    JOIN whole_days USING (date, part)
    ANTI JOIN kept USING (date, hotel_id, advertiser_id, part)
)

FROM figures
UNION ALL BY NAME
FROM removals
