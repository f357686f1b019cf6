-- The file that was just read, with each row's known signals as a map. A struct is cast six times
-- as fast as any map is built, so only the rows with a gap are.
SELECT * REPLACE (
    CASE WHEN list_count(map_values(signals)) < cardinality(signals)
        THEN map_from_entries(list_filter(map_entries(signals), lambda e: e.value IS NOT NULL))
        ELSE signals
    END AS signals
)
FROM (SELECT * REPLACE (signals::MAP(VARCHAR, DOUBLE) AS signals) FROM parsed)
