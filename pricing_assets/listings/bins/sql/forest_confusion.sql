-- Takes the table `outcomes`. Empty cells have a row too.
SELECT
    actual.price_bin AS actual_bin,
    chosen.price_bin AS predicted_bin,
    count(outcomes.price_bin) AS n_listings
FROM bin_ranges AS actual
CROSS JOIN bin_ranges AS chosen
LEFT JOIN outcomes
    ON outcomes.price_bin = actual.price_bin AND outcomes.predicted = chosen.price_bin
GROUP BY actual.price_bin, chosen.price_bin
