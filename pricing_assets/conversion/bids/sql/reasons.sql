-- Why each bid of `plan` is what it is. free_bid is the bid without a budget or a return target.
WITH worded AS (
    SELECT
        *,
        bid_change_pct AS change,
        format(CASE WHEN abs(change) >= 1 THEN '{:.0f}%' ELSE '{:.1f}%' END, abs(change)) AS size,
        CASE $limited_by::VARCHAR
            WHEN 'daily_budget' THEN 'the daily budget'
            WHEN 'monthly_budget' THEN 'the monthly budget'
            WHEN 'target_roas' THEN 'the return target'
            WHEN 'current_spend' THEN 'today''s spend'
        END AS restraint,
        -- Costs per click can be fractions of a cent.
        list_transform(
            [click_value, recent_cpc, worth],
            lambda x: format(CASE WHEN x >= 0.1 THEN '{:,.2f}' ELSE '{:.3f}' END, x)
        ) AS amounts,
        CASE WHEN has_own_cpc THEN 'costs ' ELSE 'similar pairs pay ' END || amounts[2] AS costs
    FROM plan
),

parts AS (
    SELECT
        *,
        CASE
            -- An unknown bid may lie on either side, so this can be called no rise and no cut.
            WHEN current_bid IS NULL AND abs(change) < 0.5 THEN 'Bid the price paid'
            WHEN current_bid IS NULL AND change > 0 THEN 'Bid ' || size || ' above the price paid'
            WHEN current_bid IS NULL THEN 'Bid ' || size || ' below the price paid'
            WHEN change = 0 THEN CASE WHEN is_paused THEN 'Resume' ELSE 'Hold' END
            ELSE concat(
                CASE WHEN change > 0 THEN 'Raise ' ELSE 'Lower ' END,
                size,
                CASE WHEN is_paused THEN ' and resume' END
            )
        END AS action,
        CASE
            WHEN recent_cpc IS NULL
                THEN 'a click is worth ' || amounts[1] || ', and the metrics have no cost'
            WHEN click_value IS NULL THEN format(
                '{:.1f}% of clicks book, and {}{}',
                c2b_pct, CASE WHEN has_own_cpc THEN 'a click ' ELSE '' END, costs
            )
            ELSE 'a click is worth ' || amounts[1] || ' and ' || costs
        END AS facts,
        CASE
            WHEN restraint IS NOT NULL AND (bid < free_bid OR (change < 0 AND click_value IS NULL))
                THEN 'There is no room for more within ' || restraint || '.'
            WHEN change <= 0 AND click_value * caution > recent_cpc AND bid < highest
                THEN 'The further clicks of a higher bid would cost more than they bring.'
        END AS cause,
        CASE WHEN change < 0 AND caution < 0.9 AND click_value IS NOT NULL
            THEN 'The bid allows for its being worth only ' || amounts[3] || '.'
        END AS doubt,
        CASE
            WHEN bid + $bid_step > $max_bid::DOUBLE + 1e-9 THEN 'This is the highest bid allowed.'
            WHEN bid - $bid_step < coalesce($min_bid::DOUBLE, $bid_step) - 1e-9
                THEN 'This is the lowest bid allowed.'
            WHEN change <> 0 AND abs(change) + 100 * $bid_step / start > $max_bid_change_pct + 1e-4
                THEN 'This is the largest change allowed.'
            WHEN abs(random_step_pct) * bid >= 50 * $bid_step AND bid < highest
                THEN format('It has a random step of {:+.1f}%, to learn from.', random_step_pct)
        END AS bound
    FROM worded
)

SELECT
    *,
    CASE
        WHEN status = 'fixed' THEN 'Hold: fixed_bids keeps this bid as it is.'
        WHEN status = 'inactive' AND is_paused THEN 'Hold: it is paused, and not by a plan.'
        WHEN status = 'inactive' THEN 'Hold: it is not running; ' || caveat || '.'
        WHEN bid IS NULL THEN
            'No bid: the metrics have no cost or revenue. Add them, or give a booking_value in the '
            'hotels file or the settings.'
        WHEN change IS NULL THEN concat(
            'A click is worth ', amounts[1], ', and this bid leaves the most profit',
            ' and meets ' || restraint,
            '. The metrics have no cost, so spend is unknown and no budget applies.',
            ' Bid with caution: ' || nullif(caveat, '') || '.'
        )
        WHEN bid = 0 THEN concat(
            'Pause: ', facts, '. Even at the lowest bid allowed, ',
            CASE WHEN highest = 0 THEN 'it loses money' ELSE 'there is no room for it within ' || restraint END,
            '.'
        )
        ELSE concat_ws(
            ' ', action || ':', nullif(caveat, '') || ';', facts || '.', cause, doubt, bound
        )
    END AS reason
FROM parts
