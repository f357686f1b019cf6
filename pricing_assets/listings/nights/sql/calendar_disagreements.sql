-- Each way in which what nightly_prices is made of could contradict the advice, or itself.
WITH nights AS (
    SELECT
        listing_id,
        bool_or(minimum_nights > gap_nights) AS has_unbookable_gap,
        bool_or(is_available) AS has_open_night
    FROM listing_nights
    GROUP BY listing_id
),

sold_twice AS (
    SELECT listing_id
    FROM booking_outlook
    JOIN units USING (listing_id)
    JOIN listing_nights USING (listing_id)
    WHERE booked_nights + blocked_nights >= rooms AND is_available IS NOT false
        AND date BETWEEN listing_nights.first_date AND listing_nights.last_date
),

faults AS (
    SELECT
        listing_id,
        CASE
            WHEN base_price IS DISTINCT FROM advised_price THEN 'base against advised price'
            WHEN market_base <> recommended_price THEN 'market price'
            WHEN base_price < min_price OR base_price > max_price THEN 'base outside its limits'
            WHEN has_unbookable_gap THEN 'a gap shorter than its minimum stay'
            WHEN verdict = '{not_bookable}' AND has_open_night THEN 'not bookable, yet open'
            WHEN listing_id IN (FROM sold_twice) THEN 'a night on the books is open'
        END AS fault
    FROM price_recommendations
    FULL JOIN nightly_bases USING (listing_id)
    LEFT JOIN nights USING (listing_id)
    WHERE EXISTS (FROM nightly_rules)
)

SELECT count(fault), 'Such as ' || min(listing_id || ': ' || fault) || '.' FROM faults
