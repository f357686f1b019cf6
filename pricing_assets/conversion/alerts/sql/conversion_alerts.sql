WITH named_breaks AS (
    SELECT
        breaks.*,
        who,
        -- Several that lose all their clicks on one day have one cause, such as a campaign's end.
        kind = 'lost_clicks' AND actual < 0.02 * expected AS has_stopped,
        has_stopped AND count(*) OVER (PARTITION BY has_stopped, since) >= 3 AS is_shared
    FROM conversion_breaks AS breaks
    JOIN names
        ON names.hotel_id::VARCHAR IS NOT DISTINCT FROM breaks.hotel_id
        AND names.advertiser_id::VARCHAR IS NOT DISTINCT FROM breaks.advertiser_id
),

merged AS (
    -- The one that was found first stands for the rest, so that the alert keeps its id.
    SELECT
        kind,
        hotel_id,
        advertiser_id,
        since,
        opened_on,
        max(last_seen) OVER cause AS last_seen,
        CASE WHEN bool_and(closed_on IS NOT NULL) OVER cause THEN max(closed_on) OVER cause END
            AS closed_on,
        round(sum(expected) OVER cause, 4) AS expected,
        round(sum(actual) OVER cause, 4) AS actual,
        bool_and(has_recovered) OVER cause AS has_recovered,
        count(*) OVER cause AS n_breaks,
        CASE WHEN n_breaks = 1 THEN who ELSE concat(
            array_to_string(list_sort(list(who) OVER cause)[:8], '; '),
            CASE WHEN n_breaks > 8 THEN format('; and {:,} more', n_breaks - 8) END,
            ' together'
        ) END AS who
    FROM named_breaks
    WINDOW cause AS (
        PARTITION BY kind, since, CASE WHEN NOT is_shared THEN (hotel_id, advertiser_id, opened_on) END
    )
    QUALIFY row_number() OVER (cause ORDER BY opened_on, hotel_id, advertiser_id) = 1
),

identified AS (
    -- Late bookings can move a break's first day, so it takes the id of the alert that it overlaps.
    SELECT breaks.*, earlier.alert_id AS earlier_id
    FROM merged AS breaks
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
    has_recovered,
    n_breaks
FROM named
