-- Every pair of the window with its code. Days are Python's ordinals.
WITH firsts AS (
    SELECT
        hotel_id,
        advertiser_id,
        min(date) AS first_row,
        min(date) FILTER (history.n_clickouts > 0 AND NOT is_partial) AS first_click
    FROM conversion_history AS history
    JOIN conversion_days USING (date)
    GROUP BY hotel_id, advertiser_id
)

SELECT
    hotel_id,
    advertiser_id,
    (row_number() OVER (ORDER BY firsts.first_row, hotel_id, advertiser_id) - 1)::INTEGER AS pair,
    first_row - DATE '0001-01-01' + 1 AS first_row,
    coalesce(first_click, DATE '9999-12-31') - DATE '0001-01-01' + 1 AS first_click
FROM firsts
