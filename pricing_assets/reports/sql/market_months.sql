-- The latest months, newest first, with what the followed plans are estimated to have added.
WITH last_day AS (
    SELECT max(forecast_date) - 1 AS date FROM bid_plan
),

totals AS (
    SELECT
        date_trunc('month', date)::DATE AS month,
        min(date) AS first_day,
        max(date) AS last_day,
        sum(n_clickouts) AS clickouts,
        sum(n_bookings) AS bookings,
        sum(cost) AS cost,
        sum(revenue) AS revenue
    FROM raw_metrics
    WHERE date >= (SELECT date_trunc('month', date) - INTERVAL 2 MONTH FROM last_day)
        AND date <= (SELECT date FROM last_day)
    GROUP BY month
),

added AS (
    SELECT
        date_trunc('month', date)::DATE AS month,
        count(*) AS n_advised,
        count(*) FILTER (is_followed) AS n_followed,
        sum(added_cost) FILTER (is_followed) AS added_cost,
        sum(added_profit) FILTER (is_followed) AS added_profit
    FROM bid_history
    WHERE is_followed IS NOT NULL AND bid <> own_bid
    GROUP BY month
),

dated AS (
    SELECT *, last_day - first_day + 1 AS n_days, day(last_day(month)) AS month_days FROM totals
)

SELECT
    dated.*,
    n_days = month_days AS is_whole,
    last_day = last_day(month) AS is_over,
    least($monthly_budget::DOUBLE * n_days / month_days, $daily_budget::DOUBLE * n_days) AS budget,
    revenue / nullif(cost, 0) AS roas,
    revenue * $margin_pct / 100 - cost AS profit,
    n_advised,
    n_followed,
    added_cost,
    added_profit
FROM dated
LEFT JOIN added USING (month)
ORDER BY month DESC
