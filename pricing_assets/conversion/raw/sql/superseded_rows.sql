-- Rows whose day and pair also stand in a file whose name sorts later.
with candidates as not materialized (
    select date, hotel_id, advertiser_id, n_clickouts, n_bookings, source_file, source_row
    from earlier_rows
    where reason is null

    union all by name

    from usable
),

-- Most days come from one file, and are spared the comparison of pairs.
shared_days as (
    select date
    from candidates
    group by date
    having min(source_file) <> max(source_file)
)

select *, max(source_file) over (partition by date, hotel_id, advertiser_id) as winner
from candidates
semi join shared_days using (date)
qualify source_file < winner
