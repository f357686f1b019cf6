-- The recommender is scored on every priced listing, outliers included but not placeholders.
-- Price levels go by the recommended price: grouped by the asking price, even a perfect model would
-- seem biased.
WITH priced AS (
    SELECT
        room_type,
        coalesce(neighbourhood_group, neighbourhood) AS area,
        ntile(4) OVER (ORDER BY recommended_price, listing_id) AS quarter,
        ln(price) AS log_price,
        ln(greatest(recommended_price, 0.01) / price) AS error,
        ln(baseline_price / price) AS baseline_error,
        price BETWEEN price_low AND price_high AS is_covered
    FROM modelled_listings
    JOIN price_estimates USING (listing_id)
    WHERE price IS NOT NULL
        AND listing_id NOT IN (SELECT listing_id FROM listing_outliers WHERE reason = $placeholder)
),

segmented AS (
    SELECT
        *,
        unnest([
            'all',
            'room type: ' || room_type,
            'area: ' || area,
            'price level: quarter ' || quarter
        ]) AS segment
    FROM priced
),

recommender AS (
    SELECT
        'recommender' AS model,
        segment,
        unnest([
            {
                metric: 'mean_abs_log_error',
                value: avg(abs(error)),
                baseline_value: avg(abs(baseline_error))
            },
            {
                metric: 'median_error_pct',
                value: 100 * median(abs(exp(error) - 1)),
                baseline_value: 100 * median(abs(exp(baseline_error) - 1))
            },
            {
                metric: 'median_bias_pct',
                value: 100 * median(exp(error) - 1),
                baseline_value: 100 * median(exp(baseline_error) - 1)
            },
            {
                metric: 'log_r2',
                value: 1 - avg(error ** 2) / nullif(round(var_pop(log_price), 12), 0),
                baseline_value: 1 - avg(baseline_error ** 2) / nullif(round(var_pop(log_price), 12), 0)
            },
            {metric: 'coverage_pct', value: 100 * avg(is_covered::INTEGER), baseline_value: 80}
        ], recursive := true),
        count(*) AS n_listings
    FROM segmented
    WHERE segment IS NOT NULL
    GROUP BY segment
),

kriging AS (
    SELECT
        'kriging' AS model,
        'all' AS segment,
        unnest(['log_rmse', 'coverage_pct']) AS metric,
        unnest([held_out_rmse, coverage_pct]) AS value,
        unnest([baseline_rmse, 80]) AS baseline_value,
        n_held_out AS n_listings
    FROM variogram_fit
    WHERE is_selected AND held_out_rmse IS NOT NULL
),

scores AS (
    FROM recommender
    UNION ALL BY NAME FROM kriging
    UNION ALL BY NAME FROM forest_scores
)

-- Rounded, as the last digits of a sum depend on the order in which threads add it up.
SELECT
    model,
    segment,
    metric,
    round(value, 6) AS value,
    round(baseline_value, 6) AS baseline_value,
    n_listings
FROM scores
ORDER BY model, segment, metric
