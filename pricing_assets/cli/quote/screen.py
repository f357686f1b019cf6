"""A quote as it is shown in the terminal."""

import textwrap
from collections.abc import Callable, Sequence
from datetime import date

import pandas as pd

from pricing_assets.cli.quote.earnings import NO_REVENUE
from pricing_assets.cli.terminal import show, show_table
from pricing_assets.listings.advice.wording import money
from pricing_assets.listings.revenue.income import Investment
from pricing_assets.listings.revenue.quote import LIKE_PLACES

_WIDTH = 100
_TITLE_WIDTH = 34
_LEAST_FACTOR_SHOWN = 0.02
_NIGHTS_BASES = {
    "reviews": "estimated from its reviews",
    "reservations": "from its reservations",
    LIKE_PLACES: "as for an established listing like it, estimated from reviews",
}


def heading(place: pd.Series, city: str, snapshot_date: date, listed: bool) -> None:
    if listed:
        title = "" if pd.isna(place["name"]) else ": " + " ".join(place["name"].split())
        show(f"Listing {place['listing_id']}{title}")
    where = ", ".join([*place[["neighbourhood"]].dropna(), city])
    show(f"{place['room_type']} in {where}, by the snapshot of {snapshot_date}\n")


def summary(quote: pd.Series, currency: str) -> None:
    if pd.notna(quote.get("advised_price")):
        asks = f" (it asks {money(quote['price'])})" if pd.notna(quote["price"]) else ""
        show(f"Price to set: {money(quote['advised_price'])}{asks}")
    show(f"Market price: {money(quote['recommended_price'])} per night ({currency})")
    show(f"80% range: {_price_range(quote)}")
    if pd.isna(quote["expected_revenue"]):
        remarks([NO_REVENUE])
        return
    spread = f"80% range {_revenue_range(quote)}" if quote["revenue_high"] else "most likely none"
    show(
        f"Expected revenue: {money(quote['expected_revenue'])} a year ({spread}), "
        f"at a mean {money(quote['nightly_rate'])} a night"
    )
    basis = _NIGHTS_BASES[quote["nights_basis"]]
    show(f"Expected nights: {quote['expected_nights']:.0f} a year, {basis}")


def before_and_after(
    places: pd.DataFrame, quotes: pd.DataFrame, currency: str, listed: bool
) -> None:
    before, after = quotes.iloc[0], quotes.iloc[1]
    is_repriced = "price" in quotes and quotes["price"].nunique(dropna=False) > 1
    is_rebased = after["nights_basis"] != before["nights_basis"]
    lines = [
        [name, *(_cell(value) for value in values), ""]
        for name, values in places.drop(columns=["amenities"]).items()
        if values.nunique(dropna=False) > 1
    ]
    for label, name in (
        ("Asking price", "price"),
        ("Price to set", "advised_price"),
        (f"Market price ({currency})", "recommended_price"),
        ("Expected nights a year", "expected_nights"),
        ("Expected revenue a year", "expected_revenue"),
    ):
        if name == "expected_nights" and is_repriced:
            break  # the files cannot show how bookings answer to a price
        if name in quotes and quotes[name].notna().any():
            # A listing's own record against other listings' is no effect of the change.
            is_comparable = before[name] > 0 and not (is_rebased and name.startswith("expected"))
            change = f"{after[name] / before[name] - 1:+.1%}" if is_comparable else ""
            lines.append([label, _shown(before[name], money), _shown(after[name], money), change])
        if name == "recommended_price":
            lines.append(["80% range", _price_range(before), _price_range(after), ""])
    if "verdict" in quotes and listed:
        lines.append(["Verdict", before["verdict"], after["verdict"], ""])
    show_table(["", "Before", "After", "Change"], [list(map(str, line)) for line in lines])
    if not listed or is_repriced or pd.isna(before["expected_revenue"]):
        return
    if pd.isna(after["expected_revenue"]):
        remarks([NO_REVENUE])
    elif is_rebased:
        remarks(
            [f"Its record is of another length of let. Nights are {_NIGHTS_BASES[LIKE_PLACES]}."]
        )
    elif after["expected_nights"] == before["expected_nights"]:
        remarks(["Nights stay those of its own record, and its price moves with the market price."])


def remarks(texts: Sequence[str]) -> None:
    if texts:
        show()
    for text in texts:
        for line in textwrap.wrap(text, _WIDTH, break_on_hyphens=False):
            show(line)


def returns(quote: pd.Series, investment: Investment, is_changed: bool) -> None:
    def line(label: str, values: pd.Series, as_text: Callable[[float], str]) -> list[str]:
        return [label, *(_shown(value, as_text) for value in values)]

    revenue = quote[["expected_revenue", "revenue_low", "revenue_high"]]
    lines = [
        line("Revenue", revenue, _whole),
        line(f"Fees of {investment.fee_pct:g}%", -revenue * investment.fee_pct / 100, _whole),
        ["Costs", *[_whole(-investment.yearly_costs)] * 3],
        line("Net income", quote.filter(like="net_income"), _whole),
    ]
    if price := investment.purchase_price:
        lines.append(line(f"Yield on {price:,.0f}", quote.filter(like="yield"), "{:z.1f}%".format))
    show(f"\nA year after fees and costs{', after the change' * is_changed}:")
    show_table(["", "expected", "80% range: low", "high"], lines)


def months(rows: pd.DataFrame) -> None:
    """`rows` is indexed by case; the last case is shown, beside the first one's revenue."""
    after = rows[rows.index == rows.index[-1]]
    columns = {
        "month": after["month"].dt.strftime("%b %Y"),
        "nights": after["expected_nights"].map("{:.1f}".format),
        "occupancy": after["occupancy_pct"].map("{:.0f}%".format),
        "mean rate": after["adr"].map(money),
        "revenue": after["expected_revenue"].map(_whole),
    }
    if len(after) < len(rows):
        columns["revenue before"] = rows["expected_revenue"].iloc[: len(after)].map(_whole)
    if "net_income" in after:
        columns["net income"] = after["net_income"].map(_whole)
    if after["expected_revenue"].notna().all():
        show("\nBy month:")
        _show_columns({name: list(cells) for name, cells in columns.items()})


def details(quote: pd.Series, is_changed: bool) -> None:
    """The verdict and the reasons."""
    when = " after the change" * is_changed
    if "verdict" in quote:
        stake = quote["money_at_stake"]
        at_stake = f", with {money(stake)} a year at stake" if stake > 0 else ""
        show(f"\nVerdict{when}: {quote['verdict']}{at_stake}")
        show(textwrap.indent(textwrap.fill(quote["explanation"], _WIDTH - 2), "  "))
    show(f"\nReasons for the market price{when}:")
    for reason in quote["reasons"].split("; "):
        show(f"  {reason}")


def nights(rows: pd.DataFrame) -> None:
    """`rows` is indexed by case; the last case is shown, beside the first one's price."""
    after = rows[rows.index == rows.index[-1]]
    factors = after.filter(like="_factor")
    columns = {
        "night": after["date"].dt.strftime("%a %Y-%m-%d"),
        "before": rows["recommended_price"].iloc[: len(after)].map(money),
        "set": after["recommended_price"].map(money),
        "min stay": [_shown(stay, _whole) for stay in after["minimum_nights"]],
        "market": after["market_price"].map(money),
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
    show(
        f"Comparable listings, as of {snapshot_date} (median {money(rows['price'].median())}), "
        "with their expected year:"
    )
    kinds = rows["property_type"].fillna(rows["room_type"])
    cells: dict[str, list[str]] = {
        "listing_id": list(
            rows["comparable_id"] + rows["is_pinned"].map({True: " (pinned)", False: ""})
        ),
        "price": [money(price) for price in rows["price"]],
        "nights": [_shown(nights, _whole) for nights in rows["expected_nights"]],
        "revenue": [_shown(revenue, _whole) for revenue in rows["expected_revenue"]],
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


def _whole(value: float) -> str:
    return f"{value:z,.0f}"


def _shown(value: float, as_text: Callable[[float], str]) -> str:
    return "" if pd.isna(value) else as_text(value)


def _cell(value: object) -> str:
    if pd.isna([value])[0]:
        return ""
    if isinstance(value, pd.Timestamp):
        return f"{value:%Y-%m-%d}"
    text = f"{value:.10g}" if isinstance(value, float) else " ".join(str(value).split())
    return text if len(text) <= _TITLE_WIDTH else text[: _TITLE_WIDTH - 1] + "…"
