-- Takes the table `outcomes`: each binned listing's actual, predicted and baseline bin.
WITH misses AS (
    SELECT
        unnest([
            'all',
            'room type: ' || room_type,
            'area: ' || coalesce(neighbourhood_group, neighbourhood),
            'price level: bin ' || price_bin
        ]) AS segment,
        abs(predicted - price_bin) AS miss,
        abs(baseline - price_bin) AS baseline_miss
    FROM outcomes
)

SELECT
    'forest' AS model,
    segment,
    unnest(['accuracy', 'within_one_bin', 'mean_bin_error']) AS metric,
    unnest([avg((miss = 0)::INTEGER), avg((miss <= 1)::INTEGER), avg(miss)]) AS value,
    unnest([
        avg((baseline_miss = 0)::INTEGER), avg((baseline_miss <= 1)::INTEGER), avg(baseline_miss)
    ]) AS baseline_value,
    count(*) AS n_listings
FROM misses
WHERE segment IS NOT NULL
GROUP BY segment
