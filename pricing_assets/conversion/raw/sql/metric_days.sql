select
    date,
    count(*) as n_rows,
    count(*) filter (n_clickouts = 0) as n_without_clicks,
    count(*) filter (n_bookings > n_clickouts) as n_overbooked
from raw_metrics
where date between $first and $last
group by date
