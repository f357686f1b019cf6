"""Refusing files that arrive together and could be either parts of a whole or corrections."""

from datetime import date
from itertools import combinations

from pricing_assets.conversion.raw.settings import MetricsLoading
from pricing_assets.errors import UserError
from pricing_assets.inputs.options import toml_heading
from pricing_assets.ledger.deliveries import Delivery
from pricing_assets.ledger.loading import Ledger
from pricing_assets.warehouse.reader import sql_beside

# A small part, such as tablets, may have had no clicks on a day or two.
_SHARED_DAYS_OF_PARTS = 0.8
# A file that shares fewer of the larger one's rows is a correction of a few of them.
_SHARED_ROWS_OF_PARTS = 0.1


def refuse_ambiguous_files(ledger: Ledger, settings: MetricsLoading) -> None:
    deliveries = ledger.deliveries
    new = {d.content: d for d in reversed(deliveries.live()) if d.batch == deliveries.batch}
    if len(new) < 2 or settings.overlapping_files == "last":
        return
    listed = ledger.tables.rows(
        "SELECT content, list(date), sum(n_rows) FROM metric_pages "
        "WHERE content IN (SELECT unnest($contents)) GROUP BY content ORDER BY content",
        contents=list(new),
    )
    days = {content: set(dates) for content, dates, _ in listed}
    sizes = {content: n_rows for content, _, n_rows in listed}
    suspects = {
        (one, other)
        for one, other in combinations(days, 2)
        if _could_be_parts(days[one], days[other], new[one].series == new[other].series, settings)
    }
    if not suspects:
        return
    for one, other, n_shared, n_differing in ledger.tables.rows(
        sql_beside(__file__, "disagreeing_files"), contents=sorted(set().union(*suspects))
    ):
        is_large = n_shared >= _SHARED_ROWS_OF_PARTS * max(sizes[one], sizes[other])
        if (one, other) in suspects and is_large:
            raise UserError(
                f"{new[one].source_file} and {new[other].source_file} arrived together, cover the "
                f"same days, and disagree on {n_differing:,} of the {n_shared:,} clickout figures "
                f"that they share. {_remedy(ledger, new[one], new[other])}"
            )


def _could_be_parts(
    days: set[date], other_days: set[date], is_one_series: bool, settings: MetricsLoading
) -> bool:
    if is_one_series:
        return days == other_days
    if settings.overlapping_files == "sum" or days.isdisjoint(other_days):
        return False
    return len(days & other_days) >= _SHARED_DAYS_OF_PARTS * len(days | other_days)


def _remedy(ledger: Ledger, one: Delivery, other: Delivery) -> str:
    later = max(one, other, key=lambda delivery: delivery.arrival)
    remedy = (
        f"Under {toml_heading('markets', ledger.run.partition)} in pricing.toml, set "
        'overlapping_files = "sum" if they are parts to add up, such as desktop and mobile, or '
        f'overlapping_files = "last" if {later.source_file} corrects the other.'
    )
    if one.series == other.series:
        remedy += " The names of parts must differ by a word, not only by a number."
    return remedy
