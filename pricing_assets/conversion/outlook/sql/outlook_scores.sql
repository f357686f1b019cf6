WITH whole_days AS (
    SELECT date, n_clickouts, n_bookings, known_share FROM conversion_days WHERE NOT is_partial
),

scored AS (
    -- With under a week of history, the baseline is the last day known when the outlook was made.
    SELECT
        horizon_days,
        actual.n_clickouts,
        actual.n_bookings,
        expected_clickouts,
        expected_bookings * actual.known_share AS forecast_bookings,
        coalesce(week_before.n_clickouts, latest.n_clickouts) AS baseline_clickouts,
        actual.known_share * coalesce(
            week_before.n_bookings / week_before.known_share,
            latest.n_bookings / latest.known_share
        ) AS baseline_bookings
    FROM market_outlook AS outlook
    ASOF JOIN whole_days AS latest ON outlook.date > latest.date
    JOIN whole_days AS actual ON actual.date = outlook.date + (horizon_days - 1)
    LEFT JOIN whole_days AS week_before ON week_before.date = actual.date - 7
),

misses AS (
    SELECT
        horizon_days,
        count(*) AS n_days,
        nullif(sum(n_clickouts), 0) AS clicks,
        nullif(sum(n_bookings), 0) AS bookings,
        sum(abs(expected_clickouts - n_clickouts)) AS clicks_missed,
        sum(abs(baseline_clickouts - n_clickouts)) AS baseline_clicks_missed,
        sum(abs(forecast_bookings - n_bookings)) AS bookings_missed,
        sum(abs(baseline_bookings - n_bookings)) AS baseline_bookings_missed
    FROM scored
    GROUP BY horizon_days
)

SELECT
    horizon_days,
    n_days,
    round(100 * clicks_missed / clicks, 4) AS clickouts_error_pct,
    round(100 * baseline_clicks_missed / clicks, 4) AS baseline_clickouts_error_pct,
    round(100 * bookings_missed / bookings, 4) AS bookings_error_pct,
    round(100 * baseline_bookings_missed / bookings, 4) AS baseline_bookings_error_pct
FROM misses
