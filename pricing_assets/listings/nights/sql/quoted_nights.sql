-- A place's position in `quoted` stands in for its id, which may be missing or repeated.
-- An id that is only a row number may be a stranger's too, so the location must match as well.
WITH stored AS (
    SELECT quoted.place, bases.*
    FROM quoted
    JOIN nightly_bases AS bases ON bases.listing_id = quoted.listing_id::VARCHAR
    WHERE abs(quoted.latitude - bases.latitude) + abs(quoted.longitude - bases.longitude) < $degrees
),

own_nights AS (
    SELECT *, first_date + unnest(range(last_date - first_date + 1))::INTEGER AS date
    FROM listing_nights
    WHERE listing_id IN (SELECT listing_id FROM stored)
)

SELECT
    '' AS city,
    quoted.place AS listing_id,
    asked.date,
    coalesce(stored.today, (SELECT first_date FROM nightly_rules)) AS today,
    coalesce(quoted.advised_price, stored.base_price, quoted.market_base) AS base_price,
    quoted.market_base,
    quoted.market_low,
    quoted.market_high,
    quoted.room_type::VARCHAR AS room_type,
    quoted.stay::VARCHAR AS stay,
    quoted.size::VARCHAR AS size,
    quoted.portfolio::VARCHAR AS portfolio,
    quoted.neighbourhood::VARCHAR AS neighbourhood,
    stored.min_price,
    stored.max_price,
    stored.pace_factors,
    stored.override_dates,
    stored.override_prices,
    stored.override_stays,
    own_nights.price,
    own_nights.is_available,
    own_nights.gap_nights,
    own_nights.gap_discount,
    coalesce(quoted.new_stay, own_nights.minimum_nights, quoted.usual_stay, 1)::INTEGER
        AS minimum_nights
FROM quoted
CROSS JOIN (SELECT $first + unnest(range($last - $first + 1))::INTEGER AS date) AS asked
LEFT JOIN stored ON stored.place = quoted.place
LEFT JOIN own_nights ON own_nights.listing_id = stored.listing_id AND own_nights.date = asked.date
