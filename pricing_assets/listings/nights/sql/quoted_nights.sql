-- A place's position in `quoted` stands in for its id, which may be missing or repeated.
-- An id that is only a row number may be a stranger's too, so the location must match as well.
WITH stored AS (
    SELECT quoted.place, bases.listing_id, bases.pace_factors, bases.gap_dates
    FROM quoted
    JOIN nightly_bases AS bases ON bases.listing_id = quoted.listing_id::VARCHAR
    WHERE abs(quoted.latitude - bases.latitude) + abs(quoted.longitude - bases.longitude) < $degrees
),

own_nights AS (
    SELECT
        listing_id,
        first_date + unnest(range(last_date - first_date + 1))::INTEGER AS date,
        price,
        is_available
    FROM raw_calendar
    WHERE snapshot_date = (SELECT snapshot_date FROM nightly_rules)
        AND listing_id IN (SELECT listing_id FROM stored)
)

SELECT
    market.city,
    quoted.place AS listing_id,
    quoted.base_price,
    quoted.base_low,
    quoted.base_high,
    quoted.room_type::VARCHAR AS room_type,
    quoted.stay::VARCHAR AS stay,
    quoted.size::VARCHAR AS size,
    quoted.portfolio::VARCHAR AS portfolio,
    quoted.neighbourhood::VARCHAR AS neighbourhood,
    stored.pace_factors,
    stored.gap_dates,
    market.date,
    own_nights.price,
    own_nights.is_available
FROM quoted
JOIN market_calendar AS market ON market.date BETWEEN $first AND $last
LEFT JOIN stored ON stored.place = quoted.place
LEFT JOIN own_nights ON own_nights.listing_id = stored.listing_id AND own_nights.date = market.date
