-- The stored rows of the days being rewritten, less those that their own file has replaced.
-- Superseded rows compete again, so their reason is dropped.
with stored as (
    select * exclude (cost, revenue, impressions, signals)
    from raw_metrics
    where date between $first and $last

    union all by name

    select * replace (nullif(reason, $superseded) as reason)
    from rejected_metrics
    where date between $first and $last or date is null
),

topped_up as (
    from usable
    where source_file in (select source_file from retired where from_date is null)
)

select stored.*
from stored
left join retired using (source_file)
anti join topped_up using (source_file, date, hotel_id, advertiser_id)
where
    (date is null or date in (select unnest($days::date[])))
    and (
        retired.source_file is null
        or (reason is null and (date not between from_date and to_date or from_date is null))
    )
