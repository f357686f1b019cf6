WITH figures AS (
    FROM raw_metrics

    UNION ALL BY NAME

    FROM unused_figures
    WHERE reason = 'superseded'
)

SELECT
    market, date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions,
    bid, signals, arrival, export_date, figures.source_file, source_row
FROM figures
JOIN metric_deliveries USING (market, arrival)
