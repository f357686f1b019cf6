WITH event_nights AS (
    SELECT
        date,
        demand,
        100 * (event_factor - 1) AS premium_pct,
        -- The same for consecutive nights.
        date - row_number() OVER (ORDER BY date)::INTEGER AS event
    FROM market_calendar
    WHERE is_event
)

SELECT
    min(date) AS first_date,
    max(date) AS last_date,
    count(*) AS n_nights,
    first(date ORDER BY premium_pct DESC, date) AS peak_date,
    round(avg(premium_pct), 1) AS premium_pct,
    round(max(premium_pct), 1) AS peak_premium_pct,
    round(avg(demand), 2) AS demand
FROM event_nights
GROUP BY event
ORDER BY first_date
