"""Refusing new files that would replace figures, where they may be meant to add to them."""

from itertools import combinations

from pricing_assets.conversion.raw import platforms
from pricing_assets.conversion.raw.entries import Entries
from pricing_assets.conversion.raw.roles import UNUSED, Extent, Extents
from pricing_assets.conversion.raw.settings import MetricsLoading
from pricing_assets.errors import UserError
from pricing_assets.inputs.options import toml_heading
from pricing_assets.ledger.deliveries import Delivery
from pricing_assets.ledger.loading import Ledger
from pricing_assets.warehouse.reader import sql_beside

# These three are conventions. A small part, such as tablets, may lack a day or two.
_SHARED_DAYS_OF_PARTS = 0.8
# A file that shares fewer of the larger one's rows is a correction of a few of them.
_SHARED_ROWS_OF_PARTS = 0.1
# Two exports of one report do not differ by this factor in the clickouts of the same days.
_TIMES_APART = 4

_TO_ADD_UP = "put each in its own sources/<name>/ in the market's folder"


def refuse_ambiguous_files(
    ledger: Ledger, extents: Extents, entries: Entries, settings: MetricsLoading
) -> None:
    used = [d for d in ledger.deliveries.live() if d in extents and d.role not in UNUSED]
    new = [delivery for delivery in used if delivery.batch == ledger.deliveries.batch]
    _refuse_other_currencies(used, new)

    def compare(one: Delivery, other: Delivery) -> tuple[int, int, bool]:
        """How many rows they share, how many differ in clickouts, and whether most do."""
        days = ledger.tables.rows(
            "SELECT date FROM metric_file_days WHERE content = $one", one=one.content
        )
        entries.fetch(day for (day,) in days)
        select = sql_beside(__file__, "shared_rows")
        return ledger.tables.rows(select, one=one.content, other=other.content)[0]

    for one, other in ((one, other) for one in new for other in used if other is not one):
        own, theirs = extents[one], extents[other]
        if one.source != other.source or _shared_days(own, theirs) <= 0:
            continue
        names = f"{other.source_file} and {one.source_file}"
        if platforms.differ(own.platform, theirs.platform) and compare(one, other)[0]:
            raise UserError(
                f"{names} come from {theirs.platform} and {own.platform}, and have a campaign "
                f"of the same name, so one would replace the other. To add them up, {_TO_ADD_UP}."
            )
        if own.is_adjustment and compare(one, other)[1]:
            raise UserError(
                f"{one.source_file} has bookings or refunds but no clickouts, and would replace "
                f"the figures of {other.source_file}. To add them to those figures, move it to a "
                "source of its own, such as sources/refunds/."
            )

    for one, other in combinations([] if settings.overlapping_files else new, 2):
        own, theirs = extents[one], extents[other]
        if one.source != other.source or not _could_be_parts(own, theirs):
            continue
        n_shared, n_differing, mostly_differ = compare(one, other)
        if mostly_differ and n_shared >= _SHARED_ROWS_OF_PARTS * max(own.n_rows, theirs.n_rows):
            raise UserError(
                f"{one.source_file} and {other.source_file} arrived together, cover the same "
                f"days, and disagree on {n_differing:,} of the {n_shared:,} clickout figures that "
                f"they share. If they are parts to add up, such as two accounts, {_TO_ADD_UP}. "
                f'If {other.source_file} corrects the other, set overlapping_files = "last" under '
                f"{toml_heading('markets', ledger.run.partition)} in pricing.toml."
            )


def _refuse_other_currencies(used: list[Delivery], new: list[Delivery]) -> None:
    currencies = {d: code for d in used if (code := d.fact("currency"))}
    first = next(iter(currencies), None)
    for delivery in new:
        if first and currencies.get(delivery, currencies[first]) != currencies[first]:
            raise UserError(
                f"{delivery.source_file} is in {currencies[delivery]}, but {first.source_file} is "
                f"in {currencies[first]}. Give each currency a market of its own."
            )


def _shared_days(one: Extent, other: Extent) -> int:
    return (min(one.last_day, other.last_day) - max(one.first_day, other.first_day)).days + 1


def _could_be_parts(one: Extent, other: Extent) -> bool:
    """Files that end on different days are successive exports, unless their sizes are far apart."""
    span = (max(one.last_day, other.last_day) - min(one.first_day, other.first_day)).days + 1
    fewer, more = sorted((one.n_clickouts, other.n_clickouts))
    return _shared_days(one, other) >= _SHARED_DAYS_OF_PARTS * span and (
        one.last_day == other.last_day or more > _TIMES_APART * fewer
    )
