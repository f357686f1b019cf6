-- The month's spend before $day, and that day's share of the traffic that is still to come.
WITH calendar AS (
    SELECT unnest(generate_series(
        date_trunc('month', $day::DATE), last_day($day::DATE), INTERVAL 1 DAY
    ))::DATE AS date
),

by_day AS (
    SELECT date, sum(cost ORDER BY cost) AS cost
    FROM raw_metrics
    WHERE date >= date_trunc('month', $day::DATE) AND date < $day
    GROUP BY date
),

whole AS (
    FROM by_day ANTI JOIN (FROM conversion_days WHERE is_partial) USING (date)
),

spent AS (
    -- A day that the metrics have only in part, or skip, still cost money: as much as the others.
    SELECT coalesce(whole.cost, greatest(by_day.cost, (SELECT median(cost) FROM whole))) AS cost
    FROM calendar
    LEFT JOIN by_day USING (date)
    LEFT JOIN whole USING (date)
    WHERE date < $day AND date >= (SELECT min(date) FROM raw_metrics)
),

to_come AS (
    SELECT click_factor
    FROM calendar
    JOIN market_outlook AS week
        ON week.date = $day AND horizon_days = (calendar.date - $day::DATE) % 7 + 1
    WHERE calendar.date >= $day
)

SELECT
    (SELECT round(coalesce(sum(cost), 0), 6) FROM spent),
    (SELECT round(1 / sum(click_factor), 12) FROM to_come)
