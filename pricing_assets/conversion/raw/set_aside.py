"""Days whose date looks mistyped, and the warnings about those and about files held back."""

from collections.abc import Mapping
from datetime import date, timedelta

from pricing_assets.conversion.raw.roles import Role
from pricing_assets.conversion.raw.settings import MetricsLoading
from pricing_assets.ledger.loading import Ledger, as_table
from pricing_assets.ledger.remedies import trust_or_forget

_LONG_GAP_DAYS = 7
_MISTYPED_YEAR_DAYS = 300

_HELD_BACK: dict[str | None, str] = {
    Role.OLD_EXPORT: (
        "It ends before an export that is loaded, and lacks some of its bookings. So it is taken "
        "for an older one, and replaces no figure."
    ),
    Role.PASSED_OVER: "It was not loaded before the upgrade, and may be a backup, so it is unused.",
}


def stray_days_of(ledger: Ledger, settings: MetricsLoading) -> list[date]:
    """A mistyped day would become the last one, and lead the forecast."""
    listed = ledger.tables.rows(
        "SELECT date, max(n_rows), min(batch), bool_or(list_contains($trusted, source_file)) "
        "FROM metric_file_days JOIN deliveries USING (content) GROUP BY date",
        deliveries=as_table(ledger.deliveries.live()),
        trusted=settings.trusted_files,
    )
    n_rows = {day: n for day, n, _, _ in listed}
    batches = {day: batch for day, _, batch, _ in listed}
    trusted = {day for day, _, _, is_trusted in listed if is_trusted}
    return [day for day in stray_days(n_rows, date.today(), batches) if day not in trusted]


def explain_set_aside(ledger: Ledger, days: list[date]) -> None:
    first_strays = dict(
        ledger.tables.rows(
            "SELECT content, min(date) FROM metric_file_days "
            "WHERE list_contains($days::DATE[], date) GROUP BY content",
            days=days,
        )
    )
    for delivery in ledger.deliveries.live():
        reason = _HELD_BACK.get(delivery.role) if delivery.in_folder else None
        if (day := first_strays.get(delivery.content)) and delivery.is_latest:
            reason = (
                f"{day} is long after the other days, or in the future, so its rows are left "
                "out. Correct the date."
            )
        delivery.set_aside = reason and f"{reason} {trust_or_forget(ledger, 'markets', delivery)}"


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
