-- `nights` has the columns of nightly_bases, and date, price and is_available.
WITH factors AS (
    SELECT
        nights.city,
        nights.listing_id,
        nights.date,
        nights.price,
        nights.is_available,
        nights.base_price,
        nights.base_low,
        nights.base_high,
        market.season_factor * coalesce(by_room.season_factor, 1)
            * coalesce(by_stay.season_factor, 1) * coalesce(by_size.season_factor, 1)
            * coalesce(by_portfolio.season_factor, 1) * coalesce(by_area.season_factor, 1)
            AS season_factor,
        market.weekday_factor * coalesce(by_room.weekday_factor, 1)
            * coalesce(by_stay.weekday_factor, 1) * coalesce(by_size.weekday_factor, 1)
            * coalesce(by_portfolio.weekday_factor, 1) * coalesce(by_area.weekday_factor, 1)
            AS weekday_factor,
        -- A kind of place may sit an event out, but an event is no reason for a discount.
        greatest(
            market.event_factor * coalesce(by_room.event_factor, 1)
                * coalesce(by_stay.event_factor, 1) * coalesce(by_size.event_factor, 1)
                * coalesce(by_portfolio.event_factor, 1) * coalesce(by_area.event_factor, 1),
            1
        ) AS event_factor,
        market.lead_time_factor * coalesce(by_room.lead_time_factor, 1)
            * coalesce(by_stay.lead_time_factor, 1) * coalesce(by_size.lead_time_factor, 1)
            * coalesce(by_portfolio.lead_time_factor, 1) * coalesce(by_area.lead_time_factor, 1)
            AS lead_time_factor,
        coalesce(nights.pace_factors[1 + (nights.date - rules.first_date) // rules.pace_nights], 1)
            ::DOUBLE AS pace_factor,
        CASE WHEN list_contains(nights.gap_dates, nights.date) THEN rules.gap_factor ELSE 1 END
            AS gap_factor,
        market.is_event,
        rules.floor_factor,
        rules.ceiling_factor,
        rules.night_spread
    FROM nights
    JOIN nightly_rules AS rules ON rules.city = nights.city
    JOIN market_calendar AS market ON market.city = nights.city AND market.date = nights.date
    LEFT JOIN segment_factors AS by_room
        ON by_room.trait = 'room_type' AND by_room.segment = nights.room_type
        AND by_room.city = nights.city AND by_room.date = nights.date
    LEFT JOIN segment_factors AS by_stay
        ON by_stay.trait = 'stay' AND by_stay.segment = nights.stay
        AND by_stay.city = nights.city AND by_stay.date = nights.date
    LEFT JOIN segment_factors AS by_size
        ON by_size.trait = 'size' AND by_size.segment = nights.size
        AND by_size.city = nights.city AND by_size.date = nights.date
    LEFT JOIN segment_factors AS by_portfolio
        ON by_portfolio.trait = 'portfolio' AND by_portfolio.segment = nights.portfolio
        AND by_portfolio.city = nights.city AND by_portfolio.date = nights.date
    LEFT JOIN segment_factors AS by_area
        ON by_area.trait = 'neighbourhood' AND by_area.segment = nights.neighbourhood
        AND by_area.city = nights.city AND by_area.date = nights.date
),

combined AS (
    SELECT
        *,
        season_factor * weekday_factor * event_factor * lead_time_factor AS market_factor,
        market_factor * pace_factor * gap_factor AS free_factor,
        least(greatest(free_factor, floor_factor), ceiling_factor) AS factor,
        -- Hosts follow the market to different degrees, so a range widens with the factor.
        night_spread ** 2 + (0.5 * ln(market_factor)) ** 2 AS night_variance,
        sqrt(ln(greatest(base_low, 0.01) / greatest(base_price, 0.01)) ** 2 + night_variance)
            AS reach_down,
        sqrt(ln(greatest(base_high, 0.01) / greatest(base_price, 0.01)) ** 2 + night_variance)
            AS reach_up
    FROM factors
)

SELECT
    city,
    listing_id,
    date,
    round(base_price * factor, 2) AS recommended_price,
    round(base_price * factor * exp(-reach_down), 2) AS price_low,
    round(base_price * factor * exp(reach_up), 2) AS price_high,
    price,
    is_available,
    base_price,
    round(season_factor, 4) AS season_factor,
    round(weekday_factor, 4) AS weekday_factor,
    round(event_factor, 4) AS event_factor,
    round(lead_time_factor, 4) AS lead_time_factor,
    round(pace_factor, 4) AS pace_factor,
    round(gap_factor, 4) AS gap_factor,
    round(factor / free_factor, 4) AS limit_factor,
    is_event
FROM combined
