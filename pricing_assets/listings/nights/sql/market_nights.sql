-- `nights` has city, date, today, the traits, and the market price with its range.
-- The statement that follows joins this WITH, as DuckDB 1.4.0 cannot run a view that nests one.
WITH nights AS (
{nights}
),

-- A host's reservations move today on, and the end of the year with it. A night past the market's
-- calendar is like that of 52 weeks before, but an event may not come again.
dated AS (
    SELECT
        nights.*,
        nights.date - 364 * ((greatest(nights.date - last_date, 0) + 363) // 364)::INTEGER
            AS like_date
    FROM nights
    JOIN nightly_rules AS rules ON rules.city = nights.city
),

factors AS (
    SELECT
        nights.*,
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
            (like_date = nights.date)::INTEGER
                * market.event_factor * coalesce(by_room.event_factor, 1)
                * coalesce(by_stay.event_factor, 1) * coalesce(by_size.event_factor, 1)
                * coalesce(by_portfolio.event_factor, 1) * coalesce(by_area.event_factor, 1),
            1
        ) AS event_factor,
        pow(
            (greatest(nights.date - nights.today, 0) + {lead_offset}) / {base_lead},
            rules.lead_time_slope + coalesce(by_room.lead_time_slope, 0)
                + coalesce(by_stay.lead_time_slope, 0) + coalesce(by_size.lead_time_slope, 0)
                + coalesce(by_portfolio.lead_time_slope, 0) + coalesce(by_area.lead_time_slope, 0)
        ) AS lead_time_factor,
        market.is_event AND like_date = nights.date AS is_event,
        rules.floor_factor,
        rules.ceiling_factor,
        rules.night_spread
    FROM dated AS nights
    JOIN nightly_rules AS rules ON rules.city = nights.city
    JOIN market_calendar AS market ON market.city = nights.city AND market.date = like_date
    LEFT JOIN segment_factors AS by_room
        ON by_room.trait = 'room_type' AND by_room.segment = nights.room_type
        AND by_room.city = nights.city AND by_room.date = like_date
    LEFT JOIN segment_factors AS by_stay
        ON by_stay.trait = 'stay' AND by_stay.segment = nights.stay
        AND by_stay.city = nights.city AND by_stay.date = like_date
    LEFT JOIN segment_factors AS by_size
        ON by_size.trait = 'size' AND by_size.segment = nights.size
        AND by_size.city = nights.city AND by_size.date = like_date
    LEFT JOIN segment_factors AS by_portfolio
        ON by_portfolio.trait = 'portfolio' AND by_portfolio.segment = nights.portfolio
        AND by_portfolio.city = nights.city AND by_portfolio.date = like_date
    LEFT JOIN segment_factors AS by_area
        ON by_area.trait = 'neighbourhood' AND by_area.segment = nights.neighbourhood
        AND by_area.city = nights.city AND by_area.date = like_date
),

combined AS (
    SELECT
        *,
        season_factor * weekday_factor * event_factor * lead_time_factor AS market_factor,
        market_base * least(greatest(market_factor, floor_factor), ceiling_factor) AS market_price,
        -- Hosts follow the market to different degrees, so a range widens with the factor.
        night_spread ** 2 + (0.5 * ln(market_factor)) ** 2 AS night_variance
    FROM factors
),

market_nights AS (
    SELECT
        *,
        sqrt(ln(greatest(market_low, 0.01) / greatest(market_base, 0.01)) ** 2 + night_variance)
            AS reach_down,
        sqrt(ln(greatest(market_high, 0.01) / greatest(market_base, 0.01)) ** 2 + night_variance)
            AS reach_up
    FROM combined
)
