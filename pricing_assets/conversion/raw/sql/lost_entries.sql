SELECT digest, n_rows
FROM metric_file_days
WHERE date IN (SELECT unnest($days))

EXCEPT

SELECT digest, count(*)
FROM staged_metric_entries
GROUP BY digest
