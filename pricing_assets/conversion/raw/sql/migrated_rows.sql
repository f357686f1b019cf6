-- What formats 1 and 2 compared each of their rows with, as in migrated_days.sql.
WITH sent AS (
    SELECT
        date, hotel_id, advertiser_id, arrival, batch, sent_rows.source, series,
        struct_pack(n_clickouts, n_bookings, cost, revenue, impressions, bid, signals) AS figure,
        lag(figure) OVER (PARTITION BY date, hotel_id, advertiser_id, file_id ORDER BY arrival)
            AS last_version
    FROM sent_rows
    SEMI JOIN restated_pairs USING (date, hotel_id, advertiser_id)
    JOIN deliveries USING (arrival)
    WHERE series IS NOT NULL
)

SELECT
    date, hotel_id, advertiser_id, arrival,
    coalesce(last_version, if(batch = 0, NULL, last_value(
        if(figure IS DISTINCT FROM last_version, figure, NULL) IGNORE NULLS
    ) OVER earlier)) AS compared_with
FROM sent
WINDOW earlier AS (
    PARTITION BY date, hotel_id, advertiser_id, source, series ORDER BY arrival
    ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW
)
