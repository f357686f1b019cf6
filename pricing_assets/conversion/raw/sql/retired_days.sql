-- The days that hold rows of a file which has been overwritten or renamed.
select date
from raw_metrics
join retired using (source_file)
where date between from_date and to_date and date >= (select min(from_date) from retired)

union

select date
from rejected_metrics
join retired using (source_file)
where date between from_date and to_date or reason <> $superseded
