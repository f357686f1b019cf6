SELECT 1, CASE
    WHEN is_partial THEN format(
        '{} has only {:,} clickouts, so the models leave it out. Export it again once it is '
        'over.', date, n_clickouts
    )
    ELSE format(
        '{} has about {:.0f}% of its usual bookings, and the forecast takes the rest to be '
        'late. Let exports overlap by a few days, or set booking_lag_pct; [100] says that '
        'none are late.', date, 100 * known_share
    )
END
FROM conversion_days
WHERE date = (SELECT max(date) FROM conversion_days)
    AND (is_partial OR EXISTS (FROM booking_lag WHERE source = 'guess'))
