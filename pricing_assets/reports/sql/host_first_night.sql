-- Today while the priced year lasts, so that an older download still looks ahead. All $n nights
-- must fit before its end.
SELECT greatest(
    (SELECT max(today) FROM nightly_bases WHERE listing_id IN (SELECT unnest($ids))),
    if($today <= last_date, least($today, last_date - $n), first_date)
)
FROM nightly_rules
