-- What `pricing run` prints for a city. A line that is NULL is left out.
SELECT unnest([
    (
        SELECT format(
            '{:,} listings on {}, of which {:,} are kept for fitting; their median price is {:,.0f}',
            (SELECT count(*) FROM modelled_listings), max(snapshot_date), count(*), median(price)
        )
        FROM cleaned_listings
    ),
    (
        SELECT format(
            'outliers: {:,} removed; the distance limit is {:,.0f} m with {} neighbours',
            (SELECT count(DISTINCT listing_id) FROM listing_outliers WHERE is_removed),
            max(upper_limit), max(neighbours)
        )
        FROM outlier_limits WHERE rule = 'distance'
    ),
    (
        SELECT format(
            'price map: {:,} cells; {}',
            (SELECT count(*) FROM kriging_grid),
            if(
                partial_sill > 0,
                format('{} variogram with a range of {:,.0f} m', model, range_m),
                'the variogram shows no pattern by location'
            )
        )
        FROM variogram_fit WHERE is_selected
    ),
    (
        SELECT format(
            'recommendations: median error {:.1f}% on held-out hosts (baseline {:.1f}%)',
            value, baseline_value
        )
        FROM listing_scores
        WHERE model = 'recommender' AND segment = 'all' AND metric = 'median_error_pct'
    ),
    (
        SELECT format(
            'forest: right bin for {:.1f}% on held-out hosts (baseline {:.1f}%)',
            100 * value, 100 * baseline_value
        )
        FROM forest_scores WHERE segment = 'all' AND metric = 'accuracy'
    ),
    (
        SELECT format(
            'advice: prices to raise {:,}, to lower {:,}{}',
            count(*) FILTER (verdict = 'raise'),
            count(*) FILTER (verdict = 'lower'),
            coalesce(
                format(
                    ', with {:,.0f} at stake in the next year',
                    sum(money_at_stake) FILTER (verdict IN ('raise', 'lower'))
                ),
                ''
            )
        )
        FROM price_recommendations HAVING count(*) > 0
    ),
    (
        SELECT format(
            'revenue: the median nightly let with guests earned {:,.0f} last year, in {:.0f} nights',
            median(revenue_l365d), median(nights_l365d)
        )
        FROM listing_revenue
        JOIN price_recommendations USING (listing_id)
        WHERE nights_l365d > 0 AND let_type = 'nightly'
    ),
    (
        SELECT format(
            'nights: {:.2f} to {:.2f} times the base price, from {}{}',
            min(price_factor), max(price_factor), any_value(basis),
            coalesce(
                (
                    SELECT format(
                        '; the largest event is {} to {} (+{:.0f}%)',
                        first_date, last_date, peak_premium_pct
                    )
                    FROM market_events ORDER BY peak_premium_pct DESC LIMIT 1
                ),
                ''
            )
        )
        FROM market_calendar HAVING count(*) > 0
    ),
    (
        SELECT format(
            'bookings: {:,} units as of {}; the next 30 nights have {:,} sold and {:,.0f} expected{}',
            count(DISTINCT unit), min(date), sum(booked_nights), sum(expected_nights),
            if(
                EXISTS (FROM modelled_listings), '',
                '. An Inside Airbnb download would add comparables, advice and rates'
            )
        )
        FROM booking_outlook WHERE date < (SELECT max(as_of) + 30 FROM units) HAVING count(*) > 0
    )
])
