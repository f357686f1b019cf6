-- An id is renamed if an export drops it from past days, and gives its figures to an id that those
-- days did not have. Bookings come late, so they are not compared.
WITH versions AS (
    SELECT arrival, last_date, digest, true AS is_new FROM restated_days
    UNION ALL
    SELECT arrival, last_date, digest_before, false FROM restated_days
),

sent AS NOT MATERIALIZED (
    FROM staged_metric_entries
    JOIN versions USING (digest)
),

-- A null advertiser stands for the whole hotel.
ids AS (
    SELECT arrival, hotel_id, advertiser_id, bool_or(is_new) AND bool_or(NOT is_new) AS is_kept
    FROM sent
    GROUP BY arrival, hotel_id, ROLLUP (advertiser_id)
),

-- The daily figures of the ids that went or came.
unmatched_days AS (
    SELECT
        sent.arrival, last_date, date, is_new, ids.hotel_id, ids.advertiser_id,
        sum(n_clickouts) AS n_clickouts, round(sum(cost), 2) AS cost,
        sum(impressions) AS impressions
    FROM sent
    JOIN (FROM ids WHERE NOT is_kept) AS ids
        ON (ids.arrival, ids.hotel_id) = (sent.arrival, sent.hotel_id)
        AND sent.advertiser_id = coalesce(ids.advertiser_id, sent.advertiser_id)
    GROUP BY ALL
),

-- A day speaks for a renaming if just one id that went and one that came have its figures.
matches AS (
    SELECT
        arrival, last_date, n_clickouts, cost,
        any_value(hotel_id) FILTER (NOT is_new) AS old_hotel_id,
        any_value(advertiser_id) FILTER (NOT is_new) AS old_advertiser_id,
        any_value(hotel_id) FILTER (is_new) AS new_hotel_id,
        any_value(advertiser_id) FILTER (is_new) AS new_advertiser_id,
        any_value(n_days) FILTER (NOT is_new) AS n_old_days,
        any_value(n_days) FILTER (is_new) AS n_new_days
    FROM (
        SELECT *, count(*) OVER (PARTITION BY arrival, hotel_id, advertiser_id) AS n_days
        FROM unmatched_days
    )
    GROUP BY arrival, last_date, date, n_clickouts, cost, impressions, advertiser_id IS NULL
    HAVING count(*) = 2 AND count_if(is_new) = 1
),

-- By convention, chance is ruled out by five clickouts or a cost; and, in a file that has none of
-- the earlier ids and so may be another account's, by figures that vary.
found AS (
    SELECT arrival, last_date, old_hotel_id, old_advertiser_id, new_hotel_id, new_advertiser_id
    FROM matches
    GROUP BY ALL
    HAVING
        2 * count(*) > max(greatest(n_old_days, n_new_days))
        AND (sum(n_clickouts) >= 5 OR sum(cost) > 0)
        AND (
            count(DISTINCT (n_clickouts, cost)) > 1
            OR arrival IN (SELECT arrival FROM ids WHERE is_kept)
        )
),

-- A hotel's renaming speaks for the pairs that keep their advertiser.
implied AS (
    SELECT arrival, old_hotel_id, new_hotel_id FROM found WHERE old_advertiser_id IS NULL
)

SELECT found.*
FROM found
ANTI JOIN implied
    ON (found.arrival, found.old_hotel_id, found.new_hotel_id, found.old_advertiser_id)
    = (implied.arrival, implied.old_hotel_id, implied.new_hotel_id, found.new_advertiser_id)
    AND found.old_advertiser_id IS NOT NULL
-- An export that gains or loses an id has renamed nothing.
WHERE (old_hotel_id = 'all') = (new_hotel_id = 'all')
    AND (old_advertiser_id = 'all') IS NOT DISTINCT FROM (new_advertiser_id = 'all')

UNION ALL

FROM renamed_ids
SEMI JOIN metric_deliveries USING (arrival)
WHERE NOT list_contains($arrivals::INTEGER[], arrival)
