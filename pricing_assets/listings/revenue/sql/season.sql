-- The market's year by month and day, as 1231. Lead time and the night of the week are left out of
-- the price: the one is no season, and the other evens out within a month.
SELECT
    100 * month(date) + day(date) AS day_of_year,
    avg(demand) AS demand,
    avg(market.season_factor * market.event_factor) AS nightly,
    avg(
        market.season_factor * market.event_factor
        * coalesce(long_stays.season_factor * long_stays.event_factor, 1)
    ) AS monthly
FROM market_calendar AS market
LEFT JOIN (FROM segment_factors WHERE trait = 'stay' AND segment = 'monthly') AS long_stays
    USING (date)
GROUP BY day_of_year
