-- bid_history after the renames of one arrival. Rows that the new ids already have stay.
WITH moved AS (
    SELECT
        bid_history.* REPLACE (
            coalesce(new_hotel_id, hotel_id) AS hotel_id,
            coalesce(new_advertiser_id, advertiser_id) AS advertiser_id
        ),
        arrival IS NOT NULL AS is_moved
    FROM bid_history
    LEFT JOIN (FROM renamed_ids WHERE arrival = $arrival)
        ON hotel_id = old_hotel_id
        AND coalesce(advertiser_id = old_advertiser_id, true)
        AND date <= last_date + 1
)

SELECT * EXCLUDE (is_moved)
FROM moved
QUALIFY row_number() OVER (PARTITION BY date, hotel_id, advertiser_id ORDER BY is_moved) = 1
