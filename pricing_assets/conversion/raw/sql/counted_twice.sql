-- A file with one id gives a hotel's whole day under `all`. If another file gives the same day by
-- advertiser, or the reverse, their keys differ and neither replaces the other.
WITH recent AS (
    SELECT date, hotel_id, advertiser_id, arrival
    FROM raw_metrics
    WHERE date > (SELECT max(date) - 60 FROM metric_days)
),

clashes AS (
    SELECT date
    FROM (FROM recent WHERE advertiser_id = 'all') AS whole
    JOIN (FROM recent WHERE advertiser_id <> 'all') AS part USING (date, hotel_id)
    WHERE whole.arrival <> part.arrival

    UNION

    SELECT date
    FROM (FROM recent WHERE hotel_id = 'all') AS whole
    JOIN (FROM recent WHERE hotel_id <> 'all') AS part USING (date, advertiser_id)
    WHERE whole.arrival <> part.arrival
)

SELECT
    count(*),
    'The first is ' || min(date) || '. Take one file back with `pricing forget --file`, or set '
    || 'replace_days = true so that the later file replaces those days.'
FROM clashes
