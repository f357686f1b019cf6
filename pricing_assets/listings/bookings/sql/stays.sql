-- Every file's rows as one row for each stay. `titles` gives the unit of each title.
-- Each export repeats most of the one before, so rows with a code are first made distinct.
WITH distinct_rows AS (
    SELECT
        entries.* EXCLUDE (unit, content, source_row),
        coalesce(entries.unit, entries.listing_id, files.unit) AS title,
        CASE WHEN reservation_id IS NULL OR paid_on IS NOT NULL THEN [precedence, source_row] END
            AS place,
        producer,
        min(precedence) AS first_file,
        max(precedence) AS last_file,
        min(as_of) AS first_as_of,
        max(as_of) AS as_of
    FROM reservation_entries AS entries
    JOIN reservation_files AS files USING (content)
    GROUP BY ALL
),

entries AS (
    SELECT
        distinct_rows.* EXCLUDE (listing_id, title, last_file), last_file AS precedence, unit,
        numbering
    FROM distinct_rows
    JOIN titles ON titles.title = distinct_rows.title AND stated_id IS NOT DISTINCT FROM listing_id
),

-- A platform's code is one of a kind. A short id may be a mere counter, which other files repeat.
keyed AS (
    SELECT
        *,
        CASE
            WHEN reservation_id IS NULL THEN concat_ws('|', unit, check_in, check_out, booked_on)
            WHEN producer IS NOT NULL AND NOT regexp_full_match(reservation_id, '[A-Z0-9]{8,}')
                THEN concat_ws('|', reservation_id, unit)
            WHEN length(reservation_id) >= $code_length THEN reservation_id
            ELSE concat_ws('|', reservation_id, numbering, booked_on)
        END AS code,
        -- A statement repeats a stay for each payment. Elsewhere a repeat is another room.
        CASE WHEN paid_on IS NULL THEN row_number() OVER (
            PARTITION BY precedence, code
            ORDER BY unit, check_in, booked_on, status, revenue, place
        ) ELSE 1 END AS room
    FROM entries
),

payments AS (
    SELECT
        code, sum(revenue) AS revenue, sum(rent) AS rent, sum(other_revenue) AS other_revenue
    FROM (
        FROM keyed
        WHERE paid_on IS NOT NULL
        QUALIFY precedence = max(precedence) OVER (PARTITION BY code, paid_on)
    )
    GROUP BY code
),

-- arg_max passes over nulls, so each field is that of the last file to give it.
by_code AS (
    SELECT
        code,
        room,
        arg_max(reservation_id, precedence) AS reservation_id,
        arg_max(unit, precedence) AS unit,
        arg_max(check_in, (precedence, paid_on, check_out)) AS check_in,
        arg_max(check_out, (precedence, paid_on, check_out)) AS check_out,
        arg_max(booked_on, (precedence, paid_on IS NULL, -epoch(booked_on))) AS booked_on,
        -- A cancellation stands against a file that was written before it, and against any feed:
        -- an undated export may be newer than its last booking.
        CASE
            WHEN arg_max(status, precedence) FILTER (producer IS NULL) = 'cancelled' THEN 'cancelled'
            WHEN max(greatest(as_of, cancelled_on)) FILTER (status = 'cancelled')
                > max(as_of) FILTER (status <> 'cancelled')
            THEN 'cancelled' ELSE arg_max(status, precedence)
        END AS status,
        arg_max(cancelled_on, precedence) AS cancelled_on,
        min(first_as_of) FILTER (status = 'cancelled') AS seen_cancelled_on,
        max(as_of) FILTER (status = 'confirmed') AS seen_confirmed_on,
        arg_max(revenue, precedence) FILTER (paid_on IS NULL) AS revenue,
        arg_max(rent, precedence) FILTER (paid_on IS NULL) AS rent,
        arg_max(other_revenue, precedence) FILTER (paid_on IS NULL) AS other_revenue,
        arg_max(producer, precedence) AS producer,
        bool_or(reservation_id IS NOT NULL AND producer IS NULL) AS has_code,
        min(first_file) AS first_file,
        max(precedence) AS last_file
    FROM keyed
    WHERE status IS DISTINCT FROM 'adjustment'
    GROUP BY code, room
),

paid AS (
    SELECT by_code.* REPLACE (
        coalesce(by_code.revenue, payments.revenue) AS revenue,
        coalesce(by_code.revenue - (payments.revenue - payments.rent), by_code.rent, payments.rent)
            AS rent,
        coalesce(by_code.other_revenue, payments.other_revenue) AS other_revenue
    ),
    check_in < max(check_out) OVER (
        PARTITION BY unit, last_file, status IS DISTINCT FROM 'cancelled'
        ORDER BY check_in, code, room ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    ) AND coalesce(status, 'confirmed') = 'confirmed' AS is_beside_another
    FROM by_code
    LEFT JOIN payments USING (code)
),

kinds AS (
    SELECT
        unit,
        count(*) FILTER (is_beside_another) > $shared_share * count(*) AS is_room_type,
        bool_and(has_code) AS all_have_codes
    FROM paid
    GROUP BY unit
),

ends AS (
    SELECT
        code, room, reservation_id, unit, check_in, check_out, has_code, producer, last_file,
        unnest([(check_in, 'in'), (check_out, 'out')]) AS one_end
    FROM paid
    JOIN kinds USING (unit)
    WHERE NOT is_room_type AND coalesce(status, 'confirmed') = 'confirmed'
),

-- A flat has one arrival and one departure a day. Where a later file shares only one of them,
-- and no codes tell the two apart, the stay was made longer or shorter.
changed AS (
    SELECT
        stay.code,
        stay.room,
        arg_max(later.check_in, (later.last_file, later.code)) AS new_check_in,
        arg_max(later.check_out, (later.last_file, later.code)) AS new_check_out
    FROM ends AS stay
    JOIN ends AS later USING (unit, one_end)
    WHERE later.last_file > stay.last_file
        AND (NOT (stay.has_code AND later.has_code) OR stay.reservation_id = later.reservation_id)
        AND stay.producer IS DISTINCT FROM coalesce(later.producer, '')
    GROUP BY ALL
),

updated AS (
    SELECT paid.* REPLACE (
        coalesce(new_check_in, check_in) AS check_in,
        coalesce(new_check_out, check_out) AS check_out
    )
    FROM paid
    LEFT JOIN changed USING (code, room)
),

-- Channels give one stay different codes, or none. Its dates then tell it, unless the unit is a
-- room type whose stays all have codes.
dated AS (
    SELECT
        *,
        CASE
            WHEN is_room_type AND all_have_codes THEN concat_ws('|', code, room)
            ELSE row_number() OVER (
                PARTITION BY unit, check_in, check_out, coalesce(status, 'confirmed'), last_file
                ORDER BY booked_on, code, room
            )::VARCHAR
        END AS slot
    FROM updated
    JOIN kinds USING (unit)
),

by_dates AS (
    SELECT
        unit,
        check_in,
        check_out,
        coalesce(status, 'confirmed') AS state,
        bool_or(status IS NOT NULL) AS is_stated,
        bool_or(has_code) AS has_code,
        arg_max(reservation_id, (has_code, last_file)) AS reservation_id,
        min(booked_on) AS booked_on,
        min(cancelled_on) AS cancelled_on,
        min(seen_cancelled_on) FILTER (seen_confirmed_on IS NOT NULL) AS seen_cancelled_on,
        arg_max(revenue, last_file) AS revenue,
        arg_max(revenue, last_file) - coalesce(max(revenue - rent), 0) AS rent,
        arg_max(other_revenue, last_file) AS other_revenue,
        arg_max(producer, last_file) AS producer,
        min(first_file) AS first_file,
        max(last_file) AS last_file
    FROM dated
    GROUP BY unit, check_in, check_out, state, slot
),

sourced AS (
    SELECT by_dates.*, batch, source_file
    FROM by_dates
    JOIN reservation_files ON precedence = last_file
),

-- Another channel's file has since shown the stay as cancelled.
standing AS (
    FROM sourced AS stay
    ANTI JOIN (FROM sourced WHERE state = 'cancelled') AS cancelled
        ON stay.state = 'confirmed' AND stay.unit = cancelled.unit
        AND stay.check_in = cancelled.check_in AND stay.check_out = cancelled.check_out
        AND NOT (stay.has_code AND cancelled.has_code)
        AND coalesce(stay.booked_on = cancelled.booked_on, true)
        AND stay.last_file <> cancelled.last_file
        AND (
            stay.last_file < cancelled.last_file OR NOT stay.is_stated
            OR (stay.producer IS NOT NULL AND stay.batch < cancelled.batch)
        )
),

-- A feed has no dates of booking or cancelling, but its versions show when a stay came and went.
feeds AS (
    SELECT
        titles.unit, producer, precedence, as_of,
        precedence > min(precedence) OVER (PARTITION BY titles.unit, producer) AS is_update
    FROM reservation_files AS files
    JOIN titles ON titles.title = files.unit AND titles.stated_id IS NULL
    WHERE producer IS NOT NULL
),

followed AS (
    SELECT
        stay.*,
        least(came.as_of, stay.check_in) AS came_by,
        came.is_update,
        (
            SELECT min(as_of) FROM feeds
            WHERE feeds.unit = stay.unit AND feeds.producer = stay.producer
                AND feeds.precedence > stay.last_file
        ) AS gone_on
    FROM standing AS stay
    LEFT JOIN feeds AS came ON came.precedence = stay.first_file
)

SELECT
    reservation_id,
    unit,
    coalesce(booked_on, CASE WHEN is_update THEN came_by END) AS booked_on,
    check_in,
    CASE WHEN state = 'blocked' THEN least(check_out, gone_on) ELSE check_out END AS check_out,
    CASE WHEN has_vanished THEN 'cancelled' ELSE state END AS status,
    CASE
        WHEN has_vanished THEN gone_on
        WHEN state = 'cancelled' THEN coalesce(cancelled_on, seen_cancelled_on)
    END AS cancelled_on,
    round(revenue, 2) AS revenue,
    round(rent, 2) AS rent,
    round(other_revenue, 2) AS other_revenue,
    source_file
FROM (SELECT *, state = 'confirmed' AND gone_on <= check_in AS has_vanished FROM followed)
WHERE state <> 'blocked' OR gone_on IS NULL OR gone_on > check_in
