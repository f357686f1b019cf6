-- `market_nights` has the columns of nightly_bases and listing_nights, and the market's factors.
{with_market_nights},

own AS (
    SELECT
        *,
        coalesce(pace_factors[1 + greatest(date - today, 0) // {pace_nights}], 1)::DOUBLE
            AS pace_factor,
        override_prices[list_position(override_dates, date)] AS override_price,
        override_stays[list_position(override_dates, date)] AS override_stay
    FROM market_nights
),

discounted AS (
    SELECT
        *,
        coalesce(override_stay, minimum_nights) AS shortest_stay,
        -- A discount is no use in a gap that is too short to book.
        CASE WHEN shortest_stay <= gap_nights THEN gap_discount ELSE 1 END AS gap_factor,
        base_price * market_factor * pace_factor * gap_factor AS free_price
    FROM own
),

limited AS (
    SELECT
        *,
        coalesce(
            override_price,
            least(
                greatest(free_price, coalesce(min_price, base_price * floor_factor)),
                coalesce(max_price, base_price * ceiling_factor)
            )
        ) AS night_price
    FROM discounted
)

SELECT
    city,
    listing_id,
    date,
    round(night_price, 2) AS recommended_price,
    round(least(market_price * exp(-reach_down), night_price), 2) AS price_low,
    round(greatest(market_price * exp(reach_up), night_price), 2) AS price_high,
    price,
    is_available,
    base_price,
    round(season_factor, 4) AS season_factor,
    round(weekday_factor, 4) AS weekday_factor,
    round(event_factor, 4) AS event_factor,
    round(lead_time_factor, 4) AS lead_time_factor,
    round(pace_factor, 4) AS pace_factor,
    round(gap_factor, 4) AS gap_factor,
    round(coalesce(night_price / nullif(free_price, 0), 1), 4) AS limit_factor,
    is_event,
    round(market_price, 2) AS market_price,
    shortest_stay AS minimum_nights
FROM limited
