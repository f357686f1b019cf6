with snapshot as (
    from raw_listings
    where snapshot_date = $day
),

rejected as (
    select source_row, reason
    from rejected_listings
    where snapshot_date = $day
)

select
    snapshot.* exclude (source_file, source_row)
    replace (case when rejected.reason is null then snapshot.price end as price)
from snapshot
left join rejected using (source_row)
where rejected.reason is null or list_contains($price_reasons, rejected.reason)
order by snapshot.listing_id
