SELECT quantile_cont(that_day / usual, 0.5) FROM (
    SELECT
        coalesce(sum(n_clickouts) FILTER (date = $day), 0) AS that_day,
        coalesce(
            sum(n_clickouts) FILTER (date = $day::DATE - 7),
            sum(n_clickouts) FILTER (date < $day)
                / count(DISTINCT date) FILTER (date < $day)
        ) AS usual
    FROM conversion_history WHERE date BETWEEN $day::DATE - 7 AND $day
    GROUP BY advertiser_id
) WHERE usual >= $busy
