WITH unmatched AS (
    SELECT ids FROM (SELECT unnest($fixed_bids::JSON[]) AS ids)
    WHERE NOT EXISTS (
        FROM bid_plan
        WHERE coalesce(hotel_id = (ids ->> 'hotel_id'), true)
            AND coalesce(advertiser_id = (ids ->> 'advertiser_id'), true)
    )
),

faults AS (
    SELECT unnest([
        CASE WHEN count(recent_cpc) = 0 AND coalesce($daily_budget, $monthly_budget) IS NOT NULL
            THEN 'A budget needs a cost column in the metrics.'
        END,
        CASE WHEN count(booking_value) = 0 AND $target_roas IS NOT NULL
            THEN 'target_roas needs revenue in the metrics, or a booking_value.'
        END,
        CASE WHEN (SELECT multiplier FROM bid_terms) = 0 THEN format(
            '{} pairs are paused, as even the lowest bids allowed are too high for {}.',
            count(*) FILTER (status = 'paused'), (SELECT limited_by FROM bid_terms)
        ) END,
        CASE WHEN sum(expected_cost) > 1.001 * (SELECT budget FROM bid_terms)
            THEN 'The bids that are left alone spend more than the budget allows.'
        END,
        CASE WHEN median(recent_cpc) < 5 * $bid_step
            THEN 'Most clicks cost only a few times bid_step. Lower it, if finer bids are possible.'
        END,
        (SELECT 'fixed_bids has ' || min(ids::VARCHAR) || ', which is no pair.' FROM unmatched),
        -- A setting far below the revenue of a booking was probably meant as its margin.
        CASE
            WHEN $margin_pct = 100
                AND (SELECT arg_max_null(booking_value, forecast_date) FROM forecast_terms)
                    < 0.8 * median(booking_value) FILTER (value_source = 'revenue')
            THEN 'Bids rest on revenue, not on booking_value. If that is your margin, set margin_pct.'
        END
    ]) AS fault
    FROM bid_plan
)

SELECT count(fault), string_agg(fault, ' ' ORDER BY fault) FROM faults
