"""The report for one owner: how her units did, how they stand, and what was advised."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from pricing_assets.errors import UserError
from pricing_assets.inputs.options import toml_heading, toml_text
from pricing_assets.listings.bookings.titles import title_key
from pricing_assets.listings.settings import HostSettings
from pricing_assets.reports.page import records, render
from pricing_assets.subjects import LISTINGS
from pricing_assets.warehouse.reader import Reader, sql_beside

_NIGHTS_AHEAD = 90
_MONTHS_AHEAD = 6
_PAST_ADVICE = 4

Row = dict[str, Any]


def listings_of(owner: str, settings: HostSettings, city: str) -> tuple[str, list[str]]:
    """The owner as pricing.toml spells her, and her listings."""
    owners = {key: own.owner for key, own in settings.listings.items() if own.owner}
    wanted = owner.strip().casefold()
    if found := [key for key, name in owners.items() if name.strip().casefold() == wanted]:
        return owners[found[0]], found
    raise UserError(
        f"No listing has the owner {owner!r}. Set owner = {toml_text(owner)} under "
        f"{toml_heading('cities', city, 'listings', 'ID')} in pricing.toml. "
        f"The owners there are: {', '.join(sorted(set(owners.values()))) or 'none'}."
    )


def owner_report(tables: Reader, currency: str, owner: str | None, wanted: Sequence[str]) -> str:
    """`wanted` holds listing ids and units' titles."""
    units = _units(tables, wanted)
    names, ids = ([unit[key] for unit in units if unit[key]] for key in ("unit", "listing_id"))
    as_of = max((unit["as_of"] for unit in units if unit["as_of"]), default=None)
    own = {"names": names, "ids": ids, "as_of": as_of, "n": _NIGHTS_AHEAD}
    past = records(tables, sql_beside(__file__, "owner_past"), **own)
    ahead = records(tables, sql_beside(__file__, "owner_ahead"), **own, months=_MONTHS_AHEAD)
    advice = records(tables, sql_beside(__file__, "owner_advice"), **own, most=_PAST_ADVICE)
    prices = records(tables, sql_beside(__file__, "owner_prices"), **own)
    return render(
        "owner",
        LISTINGS,
        tables,
        currency,
        owner=owner,
        as_of=as_of,
        units=units,
        past=_grouped(past, "period"),
        ahead=_grouped(ahead, "unit"),
        advice=_grouped(advice, "listing_id"),
        prices=_grouped(prices, "listing_id"),
        books=_grouped(records(tables, sql_beside(__file__, "owner_books"), **own), "unit"),
        scores=records(
            tables, "FROM booking_scores WHERE error_pct NOT NULL ORDER BY horizon_days"
        ),
    )


def _units(tables: Reader, wanted: Sequence[str]) -> list[Row]:
    known = records(tables, sql_beside(__file__, "owner_units"), wanted=list(wanted))
    by_title = {title_key(title): unit for unit in known for title in unit["titles"] or ()}
    by_name = {unit[key]: unit for key in ("unit", "listing_id") for unit in known}
    found = {name: by_name.get(name) or by_title.get(title_key(name)) for name in wanted}
    if missing := [repr(name) for name, unit in found.items() if unit is None]:
        raise UserError(
            f"The {tables.partition} has no listing or unit {', '.join(missing)}. The tables units "
            "and price_recommendations have the titles and ids."
        )
    chosen = {id(unit) for unit in found.values()}
    return [unit for unit in known if id(unit) in chosen]


def _grouped(rows: list[Row], key: str) -> dict[Any, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row[key]].append(row)
    return grouped
