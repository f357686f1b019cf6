SELECT
    count(*) AS n_pairs,
    count(bid) AS n_bids,
    count(current_bid) AS n_known,
    count(*) FILTER (bid_change_pct > 0) AS n_raised,
    count(*) FILTER (bid_change_pct < 0 AND bid > 0) AS n_lowered,
    count(*) FILTER (status = 'paused') AS n_paused
FROM bid_plan
