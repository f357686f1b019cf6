SELECT date
FROM day_states
FULL JOIN metric_day_states AS earlier USING (date)
WHERE day_states.digest IS DISTINCT FROM earlier.digest
ORDER BY date
