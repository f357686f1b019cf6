-- Today while the calendar lasts, so that an older download still looks ahead. Some listings'
-- calendars begin only on the snapshot's date, and all $n nights must fit before the end.
SELECT greatest(
    first_date,
    least(last_date - $n, greatest(snapshot_date, if($today <= last_date, $today, NULL)))
)
FROM nightly_rules
