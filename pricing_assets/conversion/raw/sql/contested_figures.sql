-- The figures that changed anything, each with the one that replaced it.
WITH changes AS (
    SELECT
        *, struct_pack(n_clickouts, n_bookings, cost, revenue, impressions, bid, signals) AS figure
    FROM {figures}
    -- Batch 0 came from format 1, which listed a repeated figure as superseded too.
    QUALIFY batch = 0 OR figure IS DISTINCT FROM lag(figure) OVER (
        PARTITION BY date, hotel_id, advertiser_id ORDER BY arrival
    )
)

SELECT
    date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid, signals,
    source_file, source_row, arrival,
    lead(arrival) OVER in_order AS replaced_by,
    'by ' || lead(source_file) OVER in_order AS detail
FROM changes
WINDOW in_order AS (PARTITION BY date, hotel_id, advertiser_id ORDER BY arrival)
QUALIFY n_clickouts IS NOT NULL
