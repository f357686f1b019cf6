from earlier_rows
where reason is not null

union all by name

from unusable

union all by name

select * exclude (winner), $superseded as reason, 'by ' || winner as detail
from superseded_rows
