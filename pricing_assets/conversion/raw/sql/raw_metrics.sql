with candidates as (
    select date, hotel_id, advertiser_id, n_clickouts, n_bookings, source_file, source_row
    from earlier_rows
    where reason is null

    union all by name

    from usable
)

select date, hotel_id, advertiser_id, n_clickouts, n_bookings, source_file, source_row,
    null as cost, null as revenue, null as impressions, null as signals
from candidates
anti join superseded_rows using (date, hotel_id, advertiser_id, source_file)
