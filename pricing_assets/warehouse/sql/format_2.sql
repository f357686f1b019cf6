-- From format 1. The old file is attached as `previous`; unqualified names are the new tables.
--
-- Format 1 kept the raw tables and no ledger, so the deliveries are reconstructed from them. All
-- are in batch 0. Each keeps its file's digest, so that a file still in the folder is read again
-- as what it was, and is no new arrival.

-- Listings: each snapshot is a delivery.
UPDATE listing_files
SET content = numbered.content, is_trusted = true, prices_are_quotes = false
FROM (
    SELECT city, snapshot_date, row_number() OVER (PARTITION BY city ORDER BY snapshot_date) AS content
    FROM previous.main.listing_files
) AS numbered
WHERE (listing_files.city, listing_files.snapshot_date) = (numbered.city, numbered.snapshot_date);

INSERT INTO city_ledger BY NAME
SELECT
    city, source_file, digest, read_with, n_rows, n_usable, n_warnings, warnings, content,
    content AS arrival,
    0 AS batch,
    if(dated_by = 'first load', snapshot_date, current_date) AS arrived_on,
    'listings' AS kind,
    row_number() OVER (PARTITION BY city, source_file ORDER BY content) AS version,
    content = max(content) OVER (PARTITION BY city, source_file) AS is_latest,
    is_latest AS in_folder,
    false AS is_forgotten,
    min(content) OVER (PARTITION BY city, source_file) AS file_id,
    json_object(
        'snapshot_date', snapshot_date, 'dated_by', dated_by, 'n_rounded_ids', n_rounded_ids,
        'prices_are_quotes', false
    ) AS facts
FROM listing_files;

INSERT INTO listing_entries BY NAME
SELECT listings.* EXCLUDE (snapshot_date, source_file), content, reason, detail
FROM previous.main.raw_listings AS listings
JOIN listing_files USING (city, snapshot_date)
LEFT JOIN previous.main.rejected_listings USING (city, snapshot_date, source_row)
ORDER BY city, content, source_row;

-- Hotels: a market had one file.
INSERT INTO hotel_ledger BY NAME
SELECT
    market, source_file, digest, read_with, n_rows, n_warnings, warnings,
    (SELECT count(*) FROM raw_hotels WHERE raw_hotels.market = files.market) AS n_usable,
    1 AS arrival, 0 AS batch, 'hotels' AS kind, 1 AS version, true AS is_latest, true AS in_folder,
    false AS is_forgotten, 1 AS content, 1 AS file_id, '{}' AS facts
FROM previous.main.hotel_files AS files;

INSERT INTO hotel_entries BY NAME
SELECT *, 1 AS content FROM previous.main.raw_hotels;

INSERT INTO hotel_rejections BY NAME
SELECT market, 1 AS content, source_row, reason, detail FROM previous.main.rejected_hotels;

-- Metrics. The name that sorted last won, so names arrive in that order. The rows under a name may
-- come from several versions of the file. Those that its last version cannot have sent become an
-- earlier version, which reading the file again leaves alone.
CREATE TEMP TABLE old_figures AS
SELECT
    market, source_file, source_row, date, hotel_id, advertiser_id, n_clickouts, n_bookings,
    NULL::VARCHAR AS detail, true AS is_current
FROM previous.main.raw_metrics
UNION ALL
SELECT
    market, source_file, source_row, date, hotel_id, advertiser_id, n_clickouts, n_bookings,
    detail, false AS is_current
FROM previous.main.rejected_metrics
WHERE reason = 'superseded';

CREATE TEMP TABLE old_files AS
WITH stored AS (
    SELECT market, source_file, count(*) FILTER (date BETWEEN first_date AND last_date) AS n_in_span
    FROM old_figures
    LEFT JOIN previous.main.metric_files USING (market, source_file)
    GROUP BY market, source_file
),

unusable AS (
    SELECT market, source_file, count(*) AS n_unusable
    FROM previous.main.rejected_metrics
    WHERE reason <> 'superseded'
    GROUP BY market, source_file
)

SELECT
    market, source_file, digest, read_with, n_rows, n_warnings, warnings, first_date, last_date,
    n_rows - coalesce(n_unusable, 0) AS n_usable,
    -- More rows than the file has: it was a top-up, and its rows cannot be told from the others.
    coalesce(n_in_span <= n_usable, false) AS owns_its_days,
    2 * row_number() OVER (PARTITION BY market ORDER BY source_file) AS last_arrival
FROM previous.main.metric_files
FULL JOIN stored USING (market, source_file)
LEFT JOIN unusable USING (market, source_file);

CREATE TEMP TABLE dated_figures AS
SELECT
    old_figures.*,
    last_arrival - if(owns_its_days AND date BETWEEN first_date AND last_date, 0, 1) AS arrival
FROM old_figures
JOIN old_files USING (market, source_file);

INSERT INTO metric_ledger BY NAME
WITH versions AS (
    SELECT
        market, source_file, arrival, 'unknown ' || arrival AS digest, 'format 1' AS read_with,
        count(*) AS n_rows, count(*) AS n_usable, 0 AS n_warnings, min(date) AS first_date,
        max(date) AS last_date
    FROM dated_figures
    WHERE arrival % 2 = 1
    GROUP BY market, source_file, arrival

    UNION ALL BY NAME

    SELECT * EXCLUDE (owns_its_days, last_arrival), last_arrival AS arrival
    FROM old_files
    WHERE digest IS NOT NULL
)

SELECT
    market, source_file, digest, read_with, n_rows, n_usable, n_warnings, warnings, arrival,
    arrival AS content,
    0 AS batch,
    'metrics' AS kind,
    row_number() OVER (PARTITION BY market, source_file ORDER BY arrival) AS version,
    arrival % 2 = 0 AS is_latest,
    is_latest AS in_folder,
    false AS is_forgotten,
    min(arrival) OVER (PARTITION BY market, source_file) AS file_id,
    source_file AS series,
    json_object('first_date', first_date, 'last_date', last_date) AS facts
FROM versions;

-- In the shapes of format 2, which the next migration starts from.
ALTER TABLE metric_entries ADD COLUMN page UBIGINT;
ALTER TABLE metric_day_states ADD COLUMN only_page UBIGINT;
ALTER TABLE metric_day_states ADD COLUMN top_row INTEGER;

CREATE TABLE metric_pages AS
SELECT
    market, arrival AS content, date, arrival AS page, min(source_row) AS first_row,
    count(*) AS n_rows
FROM dated_figures
GROUP BY market, arrival, date;

INSERT INTO metric_entries BY NAME
SELECT
    market, arrival AS page, date, hotel_id, advertiser_id, n_clickouts, n_bookings,
    source_row - min(source_row) OVER (PARTITION BY market, arrival, date) AS row_offset
FROM dated_figures
ORDER BY market, date;

INSERT INTO metric_rejections BY NAME
SELECT rejected.* EXCLUDE (source_file), last_arrival AS content
FROM previous.main.rejected_metrics AS rejected
JOIN old_files USING (market, source_file)
WHERE reason <> 'superseded' AND digest IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY market, source_file, source_row ORDER BY date) = 1;

DELETE FROM raw_metrics;

INSERT INTO raw_metrics BY NAME
SELECT * EXCLUDE (detail, is_current) FROM dated_figures WHERE is_current ORDER BY market, date;

INSERT INTO unused_figures BY NAME
SELECT * EXCLUDE (is_current), 'superseded' AS reason FROM dated_figures WHERE NOT is_current;

INSERT INTO metric_deliveries BY NAME
SELECT
    market, arrival, source_file,
    max(max(date)) OVER (PARTITION BY market) AS export_date,
    coalesce(list(date ORDER BY date) FILTER (date IS NOT NULL), []) AS days
FROM metric_ledger
LEFT JOIN metric_pages USING (market, content)
GROUP BY market, arrival, source_file;

INSERT INTO metric_day_states BY NAME
SELECT DISTINCT market, date FROM metric_pages;

-- At once, so that a forget which comes before the first run cannot rewrite what was issued.
UPDATE forecast_terms
SET is_hindsight = false, is_final = (market, forecast_date) IN (SELECT (market, date) FROM metric_days);

DROP TABLE old_figures;
DROP TABLE old_files;
DROP TABLE dated_figures;
