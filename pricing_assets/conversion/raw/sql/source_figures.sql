-- Each source's figure after each delivery that said something new about it. What an export merely
-- repeats is not new, so a correction stands until an export changes the figure that it replaced.
WITH sent AS (
    SELECT
        date, hotel_id, advertiser_id, source, arrival, source_row, role, sent_rows.is_replaced,
        struct_pack(n_clickouts, n_bookings, cost, revenue, impressions, bid, signals) AS figure,
        migrated_rows.arrival IS NOT NULL AS is_migrated, compared_with
    FROM sent_rows
    SEMI JOIN restated_pairs USING (date, hotel_id, advertiser_id)
    JOIN counted_days USING (date, source, arrival)
    LEFT JOIN migrated_rows USING (date, hotel_id, advertiser_id, arrival)
),

-- An export is compared with the last export, and with any re-export since. A fix is all meant.
compared AS (
    SELECT
        *,
        CASE WHEN role = 'export' AND NOT is_migrated
            THEN last_value(if(role = 'export', figure, NULL) IGNORE NULLS) OVER earlier
        END AS last_export,
        CASE
            WHEN is_migrated THEN compared_with
            WHEN role IN ('export', 're-export') THEN last_value(
                if(role IN ('export', 're-export'), figure, NULL) IGNORE NULLS
            ) OVER earlier
        END AS last_sent
    FROM sent
    WINDOW earlier AS (
        PARTITION BY date, hotel_id, advertiser_id, source ORDER BY arrival
        ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW
    )
),

-- New counts bring the whole row. Otherwise each value that is only repeated becomes null.
new_values AS (
    SELECT
        date, hotel_id, advertiser_id, source, arrival, source_row,
        (figure.n_clickouts, figure.n_bookings)
            IS DISTINCT FROM (last_export.n_clickouts, last_export.n_bookings)
        AND (figure.n_clickouts, figure.n_bookings)
            IS DISTINCT FROM (last_sent.n_clickouts, last_sent.n_bookings) AS has_new_counts,
        if(has_new_counts, figure, struct_pack(
            n_clickouts := NULL,
            n_bookings := NULL,
            cost := figure.cost.nullif(last_export.cost).nullif(last_sent.cost),
            revenue := figure.revenue.nullif(last_export.revenue).nullif(last_sent.revenue),
            impressions :=
                figure.impressions.nullif(last_export.impressions).nullif(last_sent.impressions),
            bid := figure.bid.nullif(last_export.bid).nullif(last_sent.bid),
            signals := figure.signals.nullif(last_export.signals).nullif(last_sent.signals)
        )) AS said
    FROM compared
    WHERE figure IS DISTINCT FROM last_export AND figure IS DISTINCT FROM last_sent
),

-- With replace_days, a pair that the day's last files lack gets a figure of nulls.
removals AS (
    SELECT date, hotel_id, advertiser_id, source, max(counted_days.arrival) AS arrival
    FROM sent
    JOIN counted_days USING (date, source)
    WHERE $replace_days AND NOT counted_days.is_replaced
    GROUP BY date, hotel_id, advertiser_id, source
    HAVING bool_and(sent.is_replaced)
)

-- A value that a file lacks, or only repeats, stays as it was.
SELECT
    date, hotel_id, advertiser_id, source, arrival, source_row,
    last_value(said.n_clickouts IGNORE NULLS) OVER so_far AS n_clickouts,
    last_value(said.n_bookings IGNORE NULLS) OVER so_far AS n_bookings,
    last_value(said.cost IGNORE NULLS) OVER so_far AS cost,
    last_value(said.revenue IGNORE NULLS) OVER so_far AS revenue,
    last_value(said.impressions IGNORE NULLS) OVER so_far AS impressions,
    last_value(said.bid IGNORE NULLS) OVER so_far AS bid,
    last_value(said.signals IGNORE NULLS) OVER so_far AS signals
FROM new_values
WINDOW so_far AS (PARTITION BY date, hotel_id, advertiser_id, source ORDER BY arrival)

UNION ALL BY NAME

SELECT *, 1 AS source_row FROM removals
