-- Each whole day from $first_day of each pair of `numbered`, with the bid that stood. A day without
-- a row had no clicks. A pause says nothing of the bid, and nor does a break in clicks or cost.
WITH changes AS (
    SELECT
        pair,
        date AS since,
        lead(date, 1, 'infinity'::DATE) OVER (PARTITION BY pair ORDER BY date) AS until,
        CASE WHEN NOT is_paused THEN bid END AS bid,
        is_advised,
        own_bid
    FROM bid_changes
    JOIN numbered USING (hotel_id, advertiser_id)
),

spans AS (
    SELECT pair, since, until, bid, is_advised, NULL AS first_own_bid FROM changes
    UNION ALL
    SELECT pair, '-infinity'::DATE, since, NULL, false, own_bid FROM changes
    QUALIFY since = min(since) OVER (PARTITION BY pair) AND is_advised
),

days AS (
    SELECT date FROM conversion_days WHERE date >= $first_day AND NOT is_partial
),

clicked AS (
    SELECT date, pair, n_clickouts, cost
    FROM conversion_history
    JOIN numbered USING (hotel_id, advertiser_id)
    WHERE date >= $first_day AND n_clickouts > 0
),

broken AS (
    SELECT DISTINCT date, pair
    FROM (FROM conversion_breaks WHERE kind <> 'lost_bookings') AS alert
    JOIN days ON date BETWEEN since AND last_seen
    JOIN numbered
        ON coalesce(alert.hotel_id = numbered.hotel_id, true)
        AND coalesce(alert.advertiser_id = numbered.advertiser_id, true)
)

SELECT
    date - $first_day::DATE AS day,
    pair,
    bid,
    first_own_bid,
    is_advised::DOUBLE AS is_advised,
    n_clickouts::DOUBLE AS clicks,
    CASE WHEN cost > 0 THEN cost / n_clickouts END AS cpc
FROM spans
JOIN days ON date >= since AND date < until
LEFT JOIN clicked USING (date, pair)
ANTI JOIN broken USING (date, pair)
