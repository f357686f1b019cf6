-- Each recent day's totals as they stood after each export that covered it.
WITH deliveries AS (
    -- A correction of an old day is as late as the latest file before it.
    SELECT arrival, days, max(list_max(days)) OVER (ORDER BY arrival) AS exported_on
    FROM metric_deliveries
),

sent AS (
    SELECT date, exported_on, max(arrival) AS arrival
    FROM (SELECT arrival, exported_on, unnest(days) AS date FROM deliveries)
    WHERE date >= $first_day AND exported_on <= $last_day
    GROUP BY date, exported_on
    QUALIFY count(*) OVER (PARTITION BY date) > 1
),

changes AS (
    SELECT
        date,
        arrival,
        n_clickouts - lag(n_clickouts, 1, 0) OVER figures AS clicks,
        n_bookings - lag(n_bookings, 1, 0) OVER figures AS bookings
    FROM metric_figures
    WHERE date >= $first_day AND date IN (SELECT date FROM sent)
    WINDOW figures AS (PARTITION BY date, hotel_id, advertiser_id ORDER BY arrival)
),

by_arrival AS (
    SELECT date, arrival, sum(clicks) AS clicks, sum(bookings) AS bookings
    FROM changes
    GROUP BY date, arrival
)

SELECT
    sent.date,
    exported_on - sent.date AS age_days,
    sum(clicks)::DOUBLE AS n_clickouts,
    round(sum(bookings), 6) AS n_bookings
FROM sent
JOIN by_arrival ON by_arrival.date = sent.date AND by_arrival.arrival <= sent.arrival
GROUP BY sent.date, exported_on
ORDER BY sent.date, exported_on
