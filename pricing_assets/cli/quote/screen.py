"""A quote as it is shown in the terminal."""

import textwrap
from collections.abc import Callable, Sequence
from datetime import date

import pandas as pd

from pricing_assets.cli.terminal import show, show_table
from pricing_assets.listings.advice.wording import money

_WIDTH = 100
_TITLE_WIDTH = 34
_LEAST_FACTOR_SHOWN = 0.02


def heading(place: pd.Series, city: str, snapshot_date: date, listed: bool) -> None:
    if listed:
        title = "" if pd.isna(place["name"]) else ": " + " ".join(place["name"].split())
        show(f"Listing {place['listing_id']}{title}")
    where = ", ".join([*place[["neighbourhood"]].dropna(), city])
    show(f"{place['room_type']} in {where}, by the snapshot of {snapshot_date}\n")


def summary(quote: pd.Series, currency: str) -> None:
    show(f"Recommended price: {money(quote['recommended_price'])} per night ({currency})")
    show(f"80% range: {_price_range(quote)}")
    if pd.notna(quote["typical_revenue"]):
        show(
            f"Typical revenue: {money(quote['typical_revenue'])} a year "
            f"(80% range {_revenue_range(quote)})"
        )
        show(f"Expected nights: {quote['expected_nights']:.0f} a year, estimated from reviews")


def before_and_after(
    places: pd.DataFrame, quotes: pd.DataFrame, currency: str, notes: Sequence[str], listed: bool
) -> None:
    before, after = quotes.iloc[0], quotes.iloc[1]
    is_repriced = "price" in quotes and quotes["price"].nunique(dropna=False) > 1
    lines = [
        [name, *(_cell(value) for value in values), ""]
        for name, values in places.drop(columns=["amenities"]).items()
        if values.nunique(dropna=False) > 1
    ]
    for label, name in (
        ("Asking price", "price"),
        (f"Recommended price ({currency})", "recommended_price"),
        ("Expected nights a year", "expected_nights"),
        ("Typical revenue a year", "typical_revenue"),
    ):
        if name == "expected_nights" and is_repriced:
            break  # the files cannot show how bookings answer to a price
        if name in quotes and quotes[name].notna().any():
            change = f"{after[name] / before[name] - 1:+.1%}" if before[name] > 0 else ""
            lines.append([label, _shown(before[name], money), _shown(after[name], money), change])
        if name == "recommended_price":
            lines.append(["80% range", _price_range(before), _price_range(after), ""])
    if "verdict" in quotes and listed:
        lines.append(["Verdict", before["verdict"], after["verdict"], ""])
    show_table(["", "Before", "After", "Change"], [list(map(str, line)) for line in lines])
    for note in notes:
        show(note)
    if listed and not is_repriced and pd.notna(after["typical_revenue"]):
        show(
            "Nights stay those of its own record. Revenue assumes that its price moves with the "
            "recommended one."
        )


def details(quote: pd.Series, is_changed: bool) -> None:
    """The verdict, the reasons and the forest's chances."""
    when = " after the change" * is_changed
    if "verdict" in quote:
        stake = quote["money_at_stake"]
        at_stake = f", with {money(stake)} a year at stake" if stake > 0 else ""
        show(f"\nVerdict{when}: {quote['verdict']}{at_stake}")
        show(textwrap.indent(textwrap.fill(quote["explanation"], _WIDTH - 2), "  "))
    show(
        "\n  ".join([f"\nReasons for the recommended price{when}:", *quote["reasons"].split("; ")])
    )
    if pd.notna(quote["bin_chances"]):
        title = "\nThe forest's chances that such a place asks in each price bin near that price:"
        show("\n  ".join([title, *quote["bin_chances"].split("; ")]))


def nights(rows: pd.DataFrame) -> None:
    """`rows` is indexed by case; the last case is shown, beside the first one's price."""
    after = rows[rows.index == rows.index[-1]]
    factors = after.filter(like="_factor")
    columns = {
        "night": after["date"].dt.strftime("%a %Y-%m-%d"),
        "before": rows["recommended_price"].iloc[: len(after)].map(money),
        "recommended": after["recommended_price"].map(money),
        "80% range": after.apply(_price_range, axis="columns"),
        "asks": [_shown(price, money) for price in after["price"]],
        "calendar": [
            _shown(free, lambda f: "free" if f else "taken") for free in after["is_available"]
        ],
        "why": factors.apply(_factors_in_words, axis="columns"),
    }
    if len(after) == len(rows):
        del columns["before"]
    _show_columns({name: list(cells) for name, cells in columns.items()})
    total, count = after["recommended_price"].sum(), len(after)
    if count > 1:
        show(f"{count} nights: {money(total)} in all, or {money(total / count)} a night")


def comparables(rows: pd.DataFrame, snapshot_date: date) -> None:
    if rows.empty:
        show("The city has no comparable listing.")
        return
    show(f"Comparable listings, as of {snapshot_date} (median {money(rows['price'].median())}):")
    kinds = rows["property_type"].fillna(rows["room_type"])
    cells: dict[str, list[str]] = {
        "listing_id": list(
            rows["comparable_id"] + rows["is_pinned"].map({True: " (pinned)", False: ""})
        ),
        "price": [money(price) for price in rows["price"]],
        "distance": [f"{metres:,.0f} m" for metres in rows["distance_m"]],
        "kind": list(kinds),
        "bedrooms": [_cell(count) for count in rows["bedrooms"]],
        "guests": [_cell(count) for count in rows["accommodates"]],
        "min stay": [_cell(count) for count in rows["shortest_stay"].round()],
        "last review": [_cell(day) for day in rows["last_review"]],
        "title": [_cell(title) for title in rows["name"]],
    }
    _show_columns(cells)


def _show_columns(columns: dict[str, list[str]]) -> None:
    filled = {name: cells for name, cells in columns.items() if any(cells)}
    show_table(list(filled), zip(*filled.values(), strict=True))


def _factors_in_words(factors: pd.Series) -> str:
    return ", ".join(
        f"{str(name).removesuffix('_factor').replace('_', ' ')} {factor - 1:+.0%}"
        for name, factor in factors.items()
        if abs(factor - 1) >= _LEAST_FACTOR_SHOWN
    )


def _price_range(quote: pd.Series) -> str:
    return f"{money(quote['price_low'])} to {money(quote['price_high'])}"


def _revenue_range(quote: pd.Series) -> str:
    return f"{money(quote['revenue_low'])} to {money(quote['revenue_high'])}"


def _shown(value: float, as_text: Callable[[float], str]) -> str:
    return "" if pd.isna(value) else as_text(value)


def _cell(value: object) -> str:
    if pd.isna([value])[0]:
        return ""
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    text = f"{value:.10g}" if isinstance(value, float) else " ".join(str(value).split())
    return text if len(text) <= _TITLE_WIDTH else text[: _TITLE_WIDTH - 1] + "…"
