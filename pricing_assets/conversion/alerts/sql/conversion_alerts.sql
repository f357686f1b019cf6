WITH identified AS (
    -- Late bookings can move a break's first day, so it takes the id of the alert that it overlaps.
    SELECT breaks.*, who, earlier.alert_id AS earlier_id
    FROM conversion_breaks AS breaks
    JOIN names
        ON names.hotel_id::VARCHAR IS NOT DISTINCT FROM breaks.hotel_id
        AND names.advertiser_id::VARCHAR IS NOT DISTINCT FROM breaks.advertiser_id
    LEFT JOIN conversion_alerts AS earlier
        ON earlier.kind = breaks.kind
        AND earlier.hotel_id IS NOT DISTINCT FROM breaks.hotel_id
        AND earlier.advertiser_id IS NOT DISTINCT FROM breaks.advertiser_id
        AND earlier.since <= breaks.last_seen
        AND earlier.last_seen >= breaks.since
    QUALIFY row_number() OVER (
        PARTITION BY breaks.kind, breaks.hotel_id, breaks.advertiser_id, breaks.opened_on
        ORDER BY earlier.since DESC, earlier.alert_id
    ) = 1
),

worded AS (
    SELECT
        *,
        left(md5(to_json([kind, hotel_id, advertiser_id, opened_on::VARCHAR])), 12) AS own_id,
        -- Where one break has become two, the later one is the alert that people know.
        row_number() OVER (PARTITION BY earlier_id ORDER BY opened_on DESC) = 1 AS inherits,
        CASE kind
            WHEN 'lost_bookings' THEN format(
                'had {:,.0f} of {:,.0f} expected bookings', actual, expected
            )
            WHEN 'lost_clicks' THEN format(
                'had {:,.0f} of {:,.0f} expected clickouts', actual, expected
            )
            ELSE format(
                'paid {:.1f} times its usual cost per click (a spend of {:,.2f} instead of {:,.2f})',
                actual / nullif(expected, 0), actual, expected
            )
        END AS what,
        CASE
            WHEN last_seen = since THEN 'on ' || since
            ELSE 'from ' || since || ' to ' || last_seen
        END AS period,
        CASE
            WHEN has_recovered THEN 'It was back to normal on ' || closed_on || '.'
            WHEN closed_on IS NOT NULL THEN 'The alert lapsed on ' || closed_on || '.'
            WHEN kind = 'lost_bookings' THEN 'Check the tracking and the booking page.'
            WHEN kind = 'lost_clicks' THEN 'Check the feed, the budget and whether it is paused.'
            ELSE 'Check the bids and the competition.'
        END AS outcome
    FROM identified
),

named AS (
    SELECT *, coalesce(CASE WHEN inherits THEN earlier_id END, own_id) AS wanted_id FROM worded
)

SELECT
    CASE
        WHEN row_number() OVER (PARTITION BY wanted_id ORDER BY opened_on DESC) = 1 THEN wanted_id
        ELSE left(md5(own_id), 12)
    END AS alert_id,
    closed_on IS NULL AS is_open,
    concat_ws(' ', who, what, period || '.', outcome) AS message,
    kind,
    hotel_id,
    advertiser_id,
    since,
    opened_on,
    last_seen,
    closed_on,
    expected,
    actual,
    has_recovered
FROM named
