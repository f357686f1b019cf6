-- From format 2, whose rows and columns have been copied to the new tables.

-- A file's rows for one day were a page. They get the digest and totals of file_days.sql, so that
-- a file which comes again is known for what it is.
CREATE TEMP TABLE page_totals AS
WITH stored AS (
    FROM metric_entries

    UNION ALL BY NAME

    SELECT raw_metrics.*, only_page AS page
    FROM raw_metrics
    JOIN metric_day_states USING (market, date)
    WHERE only_page IS NOT NULL
)

SELECT
    market, date, page,
    hash(sum(hash(hash(
        date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid,
        signals
    )))) AS digest,
    hash(sum(hash(hash(
        date, hotel_id, advertiser_id, n_clickouts, n_bookings, cost, revenue, impressions, bid
    )))) AS figures_digest,
    sum(n_clickouts) AS n_clickouts,
    round(sum(n_bookings), 6) AS n_bookings,
    false AS is_adjustment
FROM stored
GROUP BY market, date, page;

INSERT INTO metric_file_days BY NAME
SELECT * EXCLUDE (page) FROM metric_pages JOIN page_totals USING (market, date, page);

CREATE TEMP TABLE entries AS
SELECT * EXCLUDE (page)
FROM (SELECT * EXCLUDE (digest) FROM metric_entries)
JOIN (
    -- Format 1 numbered its pages, so several may have the same rows.
    SELECT market, date, min(page) AS page, digest FROM page_totals GROUP BY market, date, digest
) USING (market, date, page);

-- No digest of a day's state is 0, so the first run works out every day.
CREATE TEMP TABLE states AS
SELECT
    old.market, old.date, 0 AS digest, page_totals.digest AS sole_digest, top_row AS first_row
FROM metric_day_states AS old
LEFT JOIN page_totals
    ON (old.market, old.date, only_page) = (page_totals.market, page_totals.date, page);

DELETE FROM metric_entries;
DELETE FROM metric_day_states;
ALTER TABLE metric_entries DROP COLUMN page;
ALTER TABLE metric_day_states DROP COLUMN only_page;
ALTER TABLE metric_day_states DROP COLUMN top_row;
INSERT INTO metric_entries BY NAME FROM entries ORDER BY market, date;
INSERT INTO metric_day_states BY NAME FROM states;

-- Where a figure is above all that were sent for it, the market's series were added up. Each
-- becomes a source, which takes the name of the folder that its files are moved to.
UPDATE metric_ledger
SET source = if(market IN (
    SELECT market
    FROM raw_metrics
    JOIN (
        SELECT market, date, hotel_id, advertiser_id, max(n_clickouts) AS most
        FROM entries
        GROUP BY ALL
    ) USING (market, date, hotel_id, advertiser_id)
    WHERE n_clickouts > most
), 'part ' || series, '');

-- Only the deliveries of earlier formats have a series, and a name may have left it empty.
UPDATE metric_ledger SET series = 'series ' || series;
UPDATE city_ledger SET series = NULL;

DROP TABLE metric_pages;
DROP TABLE page_totals;
DROP TABLE entries;
DROP TABLE states;
