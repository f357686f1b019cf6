-- Desktop and mobile files that arrive apart look like a file and its correction.
WITH replaced AS (
    SELECT earlier.content AS earlier, later.content AS later, later.arrival, later.role,
        later.source_file || ' replaced ' || earlier.source_file AS names
    FROM unused_figures
    JOIN metric_ledger AS earlier USING (arrival)
    JOIN metric_ledger AS later ON later.arrival = replaced_by
    WHERE
        $overlapping_files::VARCHAR IS NULL AND earlier.in_folder AND later.in_folder
        AND earlier.source = later.source
    GROUP BY ALL
    HAVING 2 * count(*) > min(earlier.n_usable)
),

compared AS (
    SELECT arrival, role, names, sum(was.n_clickouts) AS before, sum(now.n_clickouts) AS after
    FROM replaced
    JOIN metric_file_days AS was ON was.content = earlier
    JOIN metric_file_days AS now ON (now.content, now.date) = (later, was.date)
    GROUP BY arrival, role, names
)

SELECT
    count(*),
    arg_max(names, arrival)
    || '. If they are parts to add up, such as two accounts, put each in its own sources/<name>/. '
    || 'If it is a correction, set overlapping_files = "last" in pricing.toml.'
FROM compared
-- The next export may well revise clickouts, but not fourfold.
WHERE greatest(before, after) > if(role = 'export', 4, 1) * least(before, after)
