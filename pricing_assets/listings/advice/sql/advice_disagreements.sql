-- Each way in which price_recommendations could contradict itself, or a table that it rests on.
WITH theirs AS (
    SELECT listing_id, median(price) AS price FROM comparable_listings GROUP BY listing_id
),

faults AS (
    SELECT
        listing_id,
        CASE
            WHEN listed.listing_id IS NULL THEN 'not in the newest snapshot'
            WHEN advice.price IS DISTINCT FROM listed.price THEN 'price against the snapshot'
            WHEN advice.recommended_price <> estimate.recommended_price THEN 'market price'
            WHEN advice.expected_nights IS DISTINCT FROM revenue.expected_nights THEN 'nights'
            WHEN abs(comparables_median_price - theirs.price) > 0.01 THEN 'comparables'
            WHEN position IS NULL THEN NULL
            WHEN (advised_price > advice.price) <> (verdict IN {rises})
                OR (advised_price < advice.price) <> (verdict IN {cuts})
                THEN 'verdict against advised_price'
            WHEN abs(advised_price / advice.price - 1) > {most_step}
                AND coalesce(host_base_price, host_min_price, host_max_price) IS NULL
                THEN 'too large a step'
            WHEN abs(money_at_stake - abs(advised_price - advice.price) * advice.expected_nights) > 1
                THEN 'money at stake'
        END AS fault
    FROM price_recommendations AS advice
    LEFT JOIN current_listings AS listed USING (listing_id)
    LEFT JOIN price_estimates AS estimate USING (listing_id)
    LEFT JOIN listing_revenue AS revenue USING (listing_id)
    LEFT JOIN theirs USING (listing_id)
)

SELECT count(fault), 'Such as ' || min(listing_id || ': ' || fault) || '.' FROM faults
