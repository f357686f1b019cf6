-- A pair's own renaming goes before its hotel's. A row stays if its file has the new ids as well.
UPDATE sent_rows
SET hotel_id = moved.new_hotel_id, advertiser_id = moved.new_advertiser_id
FROM (
    SELECT DISTINCT ON (sent.rowid)
        sent.rowid AS row_id, sent.arrival, sent.date, new_hotel_id,
        coalesce(new_advertiser_id, sent.advertiser_id) AS new_advertiser_id
    FROM sent_rows AS sent
    JOIN renamed_ids
        ON sent.hotel_id = old_hotel_id
        AND sent.advertiser_id = coalesce(old_advertiser_id, sent.advertiser_id)
    WHERE
        renamed_ids.arrival = $arrival
        AND sent.date <= last_date
        AND sent.source = (SELECT any_value(source) FROM counted_days WHERE arrival = $arrival)
    ORDER BY old_advertiser_id NULLS LAST
) AS moved
WHERE sent_rows.rowid = row_id AND NOT EXISTS (
    FROM sent_rows AS taken
    WHERE (taken.arrival, taken.date, taken.hotel_id, taken.advertiser_id)
        = (moved.arrival, moved.date, moved.new_hotel_id, moved.new_advertiser_id)
)
