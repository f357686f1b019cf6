-- All that a bid follows from, for each pair of `forecasts`, which may include a new one.
WITH broken AS (
    SELECT
        forecasts.hotel_id,
        forecasts.advertiser_id,
        min(since) FILTER (kind = 'lost_bookings') AS lost_bookings_since,
        min(since) FILTER (kind = 'lost_clicks') AS lost_clicks_since,
        min(since) FILTER (kind = 'cost_jump') AS cost_jump_since
    FROM forecasts
    JOIN (FROM conversion_breaks WHERE closed_on IS NULL) AS break
        ON coalesce(break.hotel_id = forecasts.hotel_id, true)
        AND coalesce(break.advertiser_id = forecasts.advertiser_id, true)
    GROUP BY forecasts.hotel_id, forecasts.advertiser_id
),

days AS (
    -- The cost per click has a half-life of three days. The floor keeps old weights above 0.
    SELECT date, 0.5 ** least(($day::DATE - date) / 3, 900) AS fading FROM conversion_days
),

weighted AS NOT MATERIALIZED (
    SELECT
        hotel_id,
        advertiser_id,
        date,
        CASE WHEN n_clickouts > 0 THEN date END AS click_date,
        CASE WHEN n_bookings > 0 THEN date END AS booking_date,
        n_clickouts,
        n_bookings,
        CASE WHEN cost > 0 AND n_clickouts > 0 THEN cost / n_clickouts END AS cpc,
        n_clickouts * fading AS weight,
        coalesce(date < cost_jump_since, false) AS is_before_jump
    FROM conversion_history
    JOIN days USING (date)
    LEFT JOIN broken USING (hotel_id, advertiser_id)
),

totals AS (
    SELECT
        hotel_id,
        advertiser_id,
        min(date) AS first_date,
        max(click_date) AS last_click_date,
        max(booking_date) AS last_booking_date,
        max(click_date) - min(click_date) + 1 AS running_days,
        count(click_date) AS clicked_days,
        sum(n_clickouts)::DOUBLE AS window_clickouts,
        sum(n_clickouts * (date >= $day::DATE - $recent_days::INTEGER)::INTEGER) AS recent_clickouts,
        sum(n_bookings) AS bookings,
        round(weighted_avg(CASE WHEN NOT is_before_jump THEN cpc END, weight), 9) AS later_cpc,
        round(weighted_avg(CASE WHEN is_before_jump THEN cpc END, weight), 9) AS earlier_cpc
    FROM weighted
    GROUP BY hotel_id, advertiser_id
),

by_pair AS (
    -- After a jump in cost, the earlier days no longer say what a click costs.
    SELECT
        *,
        coalesce(later_cpc, earlier_cpc) AS own_cpc,
        CASE WHEN later_cpc IS NOT NULL THEN earlier_cpc END AS cpc_before_jump
    FROM totals
),

by_advertiser AS (
    SELECT advertiser_id, median(own_cpc) AS advertiser_cpc FROM by_pair GROUP BY advertiser_id
),

by_hotel AS (
    SELECT hotel_id, sum(bookings) AS hotel_bookings FROM by_pair GROUP BY hotel_id
),

whole AS (
    SELECT
        median(own_cpc) AS market_cpc,
        round(sum(bookings), 6) AS market_bookings,
        sum(window_clickouts) AS market_clickouts
    FROM by_pair
),

unbooked AS (
    SELECT hotel_id, advertiser_id, sum(n_clickouts) AS unbooked_clickouts
    FROM conversion_history
    JOIN (
        FROM by_pair
        WHERE coalesce(last_booking_date, last_click_date - running_days::INTEGER)
            < $day::DATE - $unbooked_days::INTEGER
    ) USING (hotel_id, advertiser_id)
    WHERE coalesce(date > last_booking_date, true)
    GROUP BY hotel_id, advertiser_id
),

standing AS (
    SELECT
        hotel_id,
        advertiser_id,
        arg_max_null(bid, date) AS current_bid,
        arg_max_null(own_bid, date) AS own_bid,
        arg_max(is_paused, date) AS is_paused,
        arg_max(is_advised, date) AS is_advised,
        arg_max(bid, date) FILTER (date <= lost_bookings_since) AS bid_before_loss
    FROM bid_changes
    LEFT JOIN broken USING (hotel_id, advertiser_id)
    GROUP BY hotel_id, advertiser_id
),

silences AS (
    -- A day that the market lacks is no sign that a pair has stopped.
    SELECT clicked.date AS silent_after, count(*) AS silent_days
    FROM conversion_days AS clicked
    JOIN conversion_days AS later ON later.date > clicked.date AND NOT later.is_partial
    GROUP BY clicked.date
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
    coalesce(own_cpc, advertiser_cpc, market_cpc) AS recent_cpc,
    own_cpc IS NOT NULL AS has_own_cpc,
    cpc_before_jump,
    current_bid,
    own_bid,
    bid_before_loss,
    coalesce(is_paused, false) AS is_paused,
    coalesce(is_advised, false) AS is_advised,
    last_click_date,
    coalesce(silent_days, 0) AS silent_days,
    coalesce(running_days, 0) AS running_days,
    coalesce(clicked_days, 0) AS clicked_days,
    coalesce(window_clickouts, 0) AS window_clickouts,
    coalesce(recent_clickouts, 0)::DOUBLE AS recent_clickouts,
    coalesce(unbooked_clickouts, 0)::DOUBLE AS unbooked_clickouts,
    coalesce(hotel_bookings, 0) AS hotel_bookings,
    market_bookings,
    market_clickouts,
    lost_bookings_since,
    lost_clicks_since,
    cost_jump_since
FROM valued
LEFT JOIN by_pair USING (hotel_id, advertiser_id)
LEFT JOIN unbooked USING (hotel_id, advertiser_id)
LEFT JOIN standing USING (hotel_id, advertiser_id)
LEFT JOIN broken USING (hotel_id, advertiser_id)
LEFT JOIN silences ON silent_after = coalesce(last_click_date, first_date)
LEFT JOIN by_hotel USING (hotel_id)
LEFT JOIN by_advertiser USING (advertiser_id)
CROSS JOIN whole
ORDER BY hotel_id, advertiser_id
