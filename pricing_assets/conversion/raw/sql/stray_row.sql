-- The first row after a gap of over a week, if all that follows is under a tenth of a day's rows.
with days as (
    select
        date,
        date - lag(date) over (order by date) as gap,
        lag(n_rows) over (order by date) as rows_before,
        sum(n_rows) over (order by date desc) as rows_from_here
    from metric_days
)

select source_file, source_row, date, gap
from raw_metrics
join days using (date)
where gap > 7 and 10 * rows_from_here < rows_before
order by date, source_file, source_row
limit 1
