-- For each changed file, the days on which its stored rows give way to what it holds now.
-- Where from_date is NULL the file is a top-up, and replaces only the pairs that it names.
with new_days as (
    select source_file, date, count(*) as n_rows
    from usable
    group by all
),

spans as (
    select source_file, min(date) as first_date, max(date) as last_date
    from new_days
    group by all
),

old_days as (
    select source_file, date, count(*) as n_rows
    from raw_metrics
    join spans using (source_file)
    where date between first_date and last_date and date >= $earliest
    group by all
),

-- An export restates most of what it had sent for the days it spans; a few late rows do not.
top_ups as (
    select source_file
    from old_days
    left join new_days using (source_file, date)
    group by all
    having 2 * coalesce(sum(new_days.n_rows), 0) < sum(old_days.n_rows)
),

changed as (
    select
        source_file,
        case when source_file not in (from top_ups) then spans.first_date end as from_date,
        -- An export that starts where it did before has been cut short, not rolled on.
        if(spans.first_date = known.first_date, date '9999-12-31', spans.last_date) as to_date
    from (select unnest($changed::varchar[]) as source_file)
    left join spans using (source_file)
    left join metric_files as known using (source_file)
    where source_file not in (select unnest($again::varchar[]))
),

-- Files whose content is loaded already: renamed, or read again with settings that may give
-- other dates or ids.
reloaded as (
    from metric_files
    where source_file in (select unnest($renamed::varchar[] || $again::varchar[]))
),

reloaded_rows as (
    select source_file
    from raw_metrics
    join reloaded using (source_file)
    where date between first_date and last_date

    union all

    select source_file
    from rejected_metrics
    join reloaded using (source_file)
    where date between first_date and last_date or reason <> $superseded
),

-- Their days are cleared, unless those hold more rows than the file has: it was a top-up then,
-- and the rest is history that no file can bring back.
cleared as (
    select source_file, first_date as from_date, last_date as to_date
    from reloaded
    left join (select source_file, count(*) as n_stored from reloaded_rows group by all)
        using (source_file)
    where coalesce(n_stored, 0) <= n_rows
)

select source_file, min(from_date) as from_date, max(to_date) as to_date
from (from changed union all from cleared union all select source_file, null, null from reloaded)
group by source_file
