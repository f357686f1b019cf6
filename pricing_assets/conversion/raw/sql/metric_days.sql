WITH redone AS NOT MATERIALIZED (
    FROM raw_metrics
    WHERE date BETWEEN $first AND $last AND date IN (SELECT unnest($days))
),

-- A file with one id gives a hotel's whole day under `all`. If another file of its source gives the
-- same day by advertiser, or the reverse, their keys differ and neither replaces the other.
standing AS NOT MATERIALIZED (
    FROM sent_rows
    WHERE NOT is_replaced
),

clashes AS (
    SELECT date
    FROM (FROM standing WHERE advertiser_id = 'all') AS whole
    JOIN (FROM standing WHERE advertiser_id <> 'all') AS part USING (source, date, hotel_id)
    WHERE whole.arrival <> part.arrival

    UNION

    SELECT date
    FROM (FROM standing WHERE hotel_id = 'all') AS whole
    JOIN (FROM standing WHERE hotel_id <> 'all') AS part USING (source, date, advertiser_id)
    WHERE whole.arrival <> part.arrival
)

SELECT
    date,
    count(*) AS n_rows,
    count(*) FILTER (n_clickouts = 0) AS n_without_clicks,
    count(*) FILTER (n_bookings > n_clickouts) AS n_overbooked,
    date IN (FROM clashes) AS is_counted_twice,
    hash(sum(hash(hash(
        hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid, signals
    )))) AS digest
FROM redone
GROUP BY date
