-- An event's highest premium may fall on a weekday that is still cheaper than its Saturday.
SELECT
    first_date, last_date, n_nights, premium_pct, peak_premium_pct,
    first(date ORDER BY price_factor DESC, date) AS dearest_date
FROM market_events
JOIN market_calendar ON date BETWEEN first_date AND last_date
GROUP BY first_date, last_date, n_nights, premium_pct, peak_premium_pct
ORDER BY first_date
