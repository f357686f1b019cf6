-- The labels of each source's latest export. A source of refunds or bookings alone takes no bids.
SELECT source, arg_max(facts::JSON ->> 'labels', (role = 'export', arrival))
FROM metric_ledger
SEMI JOIN (FROM metric_file_days WHERE n_clickouts > 0) USING (content)
WHERE NOT is_forgotten AND source IS NOT NULL
GROUP BY source
ORDER BY source
