"""Finding days whose date was mistyped. One would become the last day, and lead the forecast."""

from collections.abc import Mapping
from datetime import date, timedelta

_LONG_GAP_DAYS = 7
_MISTYPED_YEAR_DAYS = 300


def stray_days(n_rows: Mapping[date, int], today: date, batches: Mapping[date, int]) -> list[date]:
    """The days from the first implausible one on, given each day's rows and first batch.

    They stop being stray by themselves, once the days between or more days after them arrive.
    """
    days = sorted(n_rows)
    tomorrow = today + timedelta(days=1)
    rows_after = sum(n_rows.values())
    for at in range(1, len(days)):
        before, day = days[at - 1], days[at]
        rows_after -= n_rows[before]
        gap, days_after = (day - before).days, len(days) - at
        is_future = before <= tomorrow < day
        is_lone_row = rows_after == 1 < n_rows[before]
        # The gap is as it was on arrival, for real days catch up with a mistyped one.
        last_then = next((d for d in days[at - 1 :: -1] if batches[d] <= batches[day]), before)
        is_ahead = gap > 1 and (day - last_then).days > _LONG_GAP_DAYS
        is_few_rows = is_ahead and (is_lone_row or 10 * rows_after < n_rows[before])
        is_other_year = gap > _MISTYPED_YEAR_DAYS and days_after <= 2 and days_after < at
        if is_future or is_few_rows or is_other_year:
            return days[at:]
    return []
