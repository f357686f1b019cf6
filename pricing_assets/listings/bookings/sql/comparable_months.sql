-- Each matched listing's comparables by month. A month ahead is as the newest calendar shows it.
-- One that is past has the nights that its reviews suggest, or else as the last calendar saw it.
WITH pairs AS (
    SELECT listing_id, comparable_id, price
    FROM comparable_listings
    SEMI JOIN units USING (listing_id)
),

runs AS (
    SELECT
        * EXCLUDE (listing_id), listing_id AS comparable_id,
        unnest(generate_series(
            date_trunc('month', first_date), last_date::TIMESTAMP, INTERVAL 1 MONTH
        ))::DATE AS month
    FROM raw_calendar
    WHERE listing_id IN (SELECT comparable_id FROM pairs)
),

scraped AS (
    SELECT
        comparable_id, month,
        coalesce(sum(n) FILTER (NOT is_available), 0) / sum(n) AS closed_share,
        sum(n * price) / sum(n) FILTER (price IS NOT NULL) AS price,
        -- One that is closed to the end of its calendar is not on sale, rather than full.
        month <= max(max(last_date) FILTER (is_available))
            OVER (PARTITION BY comparable_id, snapshot_date) AS is_on_sale
    FROM (
        SELECT *, least(last_date, last_day(month)) + 1 - greatest(first_date, month) AS n
        FROM runs
    )
    GROUP BY comparable_id, month, snapshot_date
    QUALIFY snapshot_date = max(snapshot_date) OVER (PARTITION BY comparable_id, month)
),

from_calendars AS (
    SELECT
        listing_id, month,
        100 * avg(closed_share) FILTER (is_on_sale) AS occupancy_pct,
        median(coalesce(scraped.price, pairs.price)) AS price
    FROM pairs
    JOIN scraped USING (comparable_id)
    GROUP BY listing_id, month
),

-- Reviews place last year's estimated nights in its months, of which only whole ones are kept.
reviews AS (
    SELECT
        pairs.listing_id,
        date_trunc('month', date - 3)::DATE AS month,  -- from the middle of the stay
        sum(n_reviews) AS n_reviews
    FROM pairs
    JOIN raw_reviews ON raw_reviews.listing_id = comparable_id
    WHERE date > (SELECT max(date) - 365 FROM raw_reviews)
    GROUP BY ALL
),

years AS (
    SELECT pairs.listing_id, avg(nights_l365d) AS nights, median(price) AS price
    FROM pairs
    JOIN revenue_estimates AS estimates ON estimates.listing_id = comparable_id
    GROUP BY pairs.listing_id
),

from_reviews AS (
    SELECT
        listing_id, month, price,
        nights * n_reviews / sum(n_reviews) OVER (PARTITION BY listing_id) AS month_nights,
        least(100 * month_nights / day(last_day(month)), 100) AS occupancy_pct
    FROM reviews
    JOIN years USING (listing_id)
    QUALIFY month > (SELECT max(date) - 368 FROM raw_reviews)
        AND last_day(month) < (SELECT max(date) - 3 FROM raw_reviews)
        AND nights IS NOT NULL
)

SELECT
    listing_id,
    month,
    round(coalesce(from_reviews.occupancy_pct, from_calendars.occupancy_pct), 1) AS occupancy_pct,
    round(coalesce(from_calendars.price, from_reviews.price), 2) AS price
FROM from_calendars
FULL JOIN from_reviews USING (listing_id, month)
