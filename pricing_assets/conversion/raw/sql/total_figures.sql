-- The sum over sources after each delivery that changed it, with the arrival that replaced it.
WITH spans AS (
    SELECT *, lead(arrival) OVER in_source AS until, row_number() OVER in_source = 1 AS is_first
    FROM source_figures
    WINDOW in_source AS (PARTITION BY date, hotel_id, advertiser_id, source ORDER BY arrival)
),

-- A sum that another source of the same export was about to join was never the figure.
moments AS (
    SELECT date, hotel_id, advertiser_id, arrival, source_row
    FROM spans
    JOIN metric_deliveries USING (arrival)
    QUALIFY lead(if(is_first, export_date, NULL)) OVER (
        PARTITION BY date, hotel_id, advertiser_id ORDER BY arrival
    ) IS DISTINCT FROM export_date
),

-- Bids and signals are no amounts, so they are those of the source with most clickouts.
totals AS (
    SELECT
        date, hotel_id, advertiser_id, moments.arrival, moments.source_row,
        sum(n_clickouts)::BIGINT AS n_clickouts,
        sum(n_bookings) AS n_bookings,
        sum(cost) AS cost,
        sum(revenue) AS revenue,
        sum(impressions) AS impressions,
        arg_max(bid, (n_clickouts, source)) AS bid,
        arg_max(signals, (n_clickouts, source)) AS signals
    FROM moments
    JOIN spans USING (date, hotel_id, advertiser_id)
    WHERE spans.arrival <= moments.arrival AND (until IS NULL OR moments.arrival < until)
    GROUP BY date, hotel_id, advertiser_id, moments.arrival, moments.source_row
),

changes AS (
    SELECT
        totals.*,
        source_file,
        hash(n_clickouts, n_bookings, cost, revenue, impressions, bid, signals) AS figure
    FROM totals
    JOIN deliveries USING (arrival)
    -- Batch 0 came from format 1, which listed a repeated figure as superseded too.
    QUALIFY batch = 0 OR figure IS DISTINCT FROM lag(figure) OVER (
        PARTITION BY date, hotel_id, advertiser_id ORDER BY arrival
    )
)

SELECT
    * EXCLUDE (figure),
    lead(arrival) OVER in_order AS replaced_by,
    'by ' || lead(source_file) OVER in_order AS detail
FROM changes
WINDOW in_order AS (PARTITION BY date, hotel_id, advertiser_id ORDER BY arrival)
QUALIFY n_clickouts IS NOT NULL
