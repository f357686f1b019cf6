-- All that a bid follows from, for each pair of `forecasts`, which may include a new one.
WITH alerts AS (
    SELECT forecasts.hotel_id, forecasts.advertiser_id, kind, since
    FROM forecasts
    JOIN (FROM conversion_breaks WHERE closed_on IS NULL) AS alert
        ON coalesce(alert.hotel_id = forecasts.hotel_id, true)
        AND coalesce(alert.advertiser_id = forecasts.advertiser_id, true)
),

broken AS (
    SELECT
        hotel_id,
        advertiser_id,
        min(since) FILTER (kind = 'lost_bookings') AS lost_bookings_since,
        min(since) FILTER (kind = 'lost_clicks') AS lost_clicks_since,
        min(since) FILTER (kind = 'cost_jump') AS cost_jump_since
    FROM alerts
    GROUP BY hotel_id, advertiser_id
),

clicked AS (
    SELECT
        hotel_id,
        advertiser_id,
        date,
        n_clickouts,
        n_bookings,
        -- The cost per click has a half-life of three days, from the pair's last paid one.
        CASE WHEN cost > 0 THEN cost / n_clickouts END AS cpc,
        n_clickouts * 0.5 ** (abs(max(date) FILTER (cost > 0) OVER pair - date) / 3) AS weight,
        -- After a jump in cost, the earlier days no longer say what a click costs.
        coalesce(date < cost_jump_since AND max(date) OVER pair >= cost_jump_since, false)
            AS is_before_jump
    FROM conversion_history
    LEFT JOIN broken USING (hotel_id, advertiser_id)
    WHERE n_clickouts > 0
    WINDOW pair AS (PARTITION BY hotel_id, advertiser_id)
),

by_pair AS (
    SELECT
        hotel_id,
        advertiser_id,
        max(date) AS last_click_date,
        sum(n_clickouts) AS window_clickouts,
        sum(n_clickouts) / greatest(max(date) - min(date) + 1, 7) AS daily_clickouts,
        sum(n_bookings) AS bookings,
        sum(n_clickouts) FILTER (date >= $day::DATE - $recent_days::INTEGER) AS recent_clickouts,
        round(weighted_avg(CASE WHEN NOT is_before_jump THEN cpc END, weight), 9) AS own_cpc,
        round(weighted_avg(CASE WHEN is_before_jump THEN cpc END, weight), 9) AS cpc_before_jump
    FROM clicked
    GROUP BY hotel_id, advertiser_id
),

by_advertiser AS (
    SELECT advertiser_id, median(own_cpc) AS advertiser_cpc FROM by_pair GROUP BY advertiser_id
),

by_hotel AS (
    SELECT hotel_id, sum(bookings) AS hotel_bookings FROM by_pair GROUP BY hotel_id
),

standing AS (
    SELECT hotel_id, advertiser_id, bid AS current_bid, own_bid, is_paused, is_advised
    FROM bid_changes
    SEMI JOIN forecasts USING (hotel_id, advertiser_id)
    QUALIFY date = max(date) OVER (PARTITION BY hotel_id, advertiser_id)
),

silences AS (
    -- A day that the market lacks is no sign that a pair has stopped.
    SELECT
        date AS last_click_date,
        count(*) FILTER (NOT is_partial) OVER (ORDER BY date DESC ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW)
            AS silent_days
    FROM conversion_days
),

valued AS (
    -- The pair's own value, else its hotel's, else the market's.
    SELECT
        forecasts.*,
        coalesce(pair.booking_value, hotel.booking_value, market.booking_value) AS booking_value,
        coalesce(pair.value_source, hotel.value_source, market.value_source) AS value_source,
        coalesce(pair.relative_sd, hotel.relative_sd, market.relative_sd) AS value_sd
    FROM forecasts
    LEFT JOIN booking_values AS pair USING (hotel_id, advertiser_id)
    LEFT JOIN (FROM booking_values WHERE advertiser_id IS NULL) AS hotel
        ON hotel.hotel_id = forecasts.hotel_id
    CROSS JOIN (FROM booking_values WHERE hotel_id IS NULL) AS market
)

SELECT
    forecast_date,
    hotel_id,
    advertiser_id,
    c2b_pct,
    c2b_low_pct,
    expected_clickouts,
    booking_value,
    value_source,
    value_sd,
    coalesce(own_cpc, advertiser_cpc, (SELECT median(own_cpc) FROM by_pair)) AS recent_cpc,
    own_cpc IS NOT NULL AS has_own_cpc,
    cpc_before_jump,
    current_bid,
    own_bid,
    coalesce(is_paused, false) AS is_paused,
    coalesce(is_advised, false) AS is_advised,
    last_click_date,
    coalesce(silent_days, 0) AS silent_days,
    coalesce(window_clickouts, 0)::DOUBLE AS window_clickouts,
    coalesce(daily_clickouts, 0) AS daily_clickouts,
    coalesce(recent_clickouts, 0)::DOUBLE AS recent_clickouts,
    coalesce(hotel_bookings, 0) AS hotel_bookings,
    (SELECT sum(bookings) FROM by_pair) AS market_bookings,
    lost_bookings_since,
    lost_clicks_since,
    cost_jump_since
FROM valued
LEFT JOIN by_pair USING (hotel_id, advertiser_id)
LEFT JOIN standing USING (hotel_id, advertiser_id)
LEFT JOIN silences USING (last_click_date)
LEFT JOIN by_hotel USING (hotel_id)
LEFT JOIN by_advertiser USING (advertiser_id)
LEFT JOIN broken USING (hotel_id, advertiser_id)
ORDER BY hotel_id, advertiser_id
