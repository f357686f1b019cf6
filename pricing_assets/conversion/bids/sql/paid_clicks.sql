-- The recent clicks that the forecast learned from, and their price where it is known.
SELECT
    date,
    hotel_id,
    advertiser_id,
    history.n_clickouts::DOUBLE AS clicks,
    CASE WHEN cost > 0 THEN cost / history.n_clickouts END AS cpc
FROM conversion_history AS history
JOIN conversion_days USING (date)
WHERE date >= $first_day AND history.n_clickouts > 0 AND NOT is_partial
ORDER BY date, hotel_id, advertiser_id
