SELECT
    count(*) AS n_pairs,
    count(bid) AS n_bids,
    count(*) FILTER (bid_change_pct >= 0.5) AS n_raised,
    count(*) FILTER (bid_change_pct <= -0.5 AND bid > 0) AS n_lowered,
    count(*) FILTER (bid = 0) AS n_paused
FROM bid_plan
