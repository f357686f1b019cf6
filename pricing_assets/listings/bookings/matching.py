"""Which titles are one unit, and which listing that unit is."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import pandas as pd

from pricing_assets.listings.bookings.tables import RAW_RESERVATIONS, UNITS
from pricing_assets.listings.bookings.titles import title_key
from pricing_assets.listings.settings import ListingSettings
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import Reader, sql_beside

_CODE_LENGTH = 8  # Airbnb's and Booking.com's codes have ten characters, and Lodgify's eight
_SHARED_SHARE = 0.15  # a convention: with more of its stays side by side, a unit has several rooms
_YEAR = 351  # an export of one year begins with its first stay, which may come a fortnight in
_DAYS_LATE = 14  # a file that is dated by its last booking may be newer than a later download
_WAYS = ("setting", "id", "title")


def write_stays(tables: Draft, listings: Mapping[str, ListingSettings]) -> None:
    seen = tables.frame(sql_beside(__file__, "titles")).astype({"stated_id": object})
    seen["stated_id"] = seen["stated_id"].where(seen["stated_id"].notna(), None)
    seen["key"] = seen["title"].map(title_key)
    seen = seen.join(_matches(tables, seen, listings))
    seen["group"] = _groups(tables, seen)
    seen["numbering"] = _accounts(seen)
    # An export speaks for all the units of its account, even those that it has no stay of.
    latest = seen["as_of"].mask(seen["is_feed"]).groupby(seen["numbering"]).transform("max")
    seen["speaks_as_of"] = seen["as_of"].where(seen["is_feed"], latest)
    named = _named(seen)
    seen["unit"] = seen["group"].map(named["unit"])
    titles = seen[["title", "stated_id", "unit", "numbering"]].drop_duplicates()
    text = {"stated_id": "string", "numbering": "string"}
    named = named.astype(dict.fromkeys(("listing_id", "matched_by"), "string"))
    named = named.reset_index(drop=True)
    tables.write(
        RAW_RESERVATIONS,
        f"SELECT stays.*, listing_id FROM (\n{sql_beside(__file__, 'stays')}\n) AS stays "
        "JOIN named USING (unit) ORDER BY unit, check_in, reservation_id",
        titles=titles.astype(text),
        named=named,
        code_length=_CODE_LENGTH,
        shared_share=_SHARED_SHARE,
    )
    tables.execute(
        "CREATE TEMP TABLE named AS SELECT * REPLACE "
        "(as_of::DATE AS as_of, first_as_of::DATE AS first_as_of) FROM given",
        given=named,
    )
    tables.write(
        UNITS,
        sql_beside(__file__, "units"),
        shared_share=_SHARED_SHARE,
        year=_YEAR,
        days_late=_DAYS_LATE,
    )


def _matches(
    tables: Reader, seen: pd.DataFrame, listings: Mapping[str, ListingSettings]
) -> pd.DataFrame:
    """For each title its listing, and the way in which that was found."""
    known = tables.rows("SELECT DISTINCT listing_id, name, host_id FROM raw_listings")
    hosts = {listing_id: host for listing_id, _, host in known}
    by_setting = {title_key(t): id_ for id_, own in listings.items() for t in own.unit}
    wanted, by_title = set(seen["key"]), defaultdict(set)
    for listing_id, name, _ in known:
        if name and listing_id and (key := title_key(name)) in wanted:
            by_title[key].add(listing_id)

    found: dict[tuple[str, str | None], tuple[str | None, str | None]] = {}
    pairs = list(zip(seen["key"], seen["stated_id"], strict=True))
    for key, stated in pairs:
        number = key.removeprefix("listing ")  # Airbnb names a feed listing-123.ics
        # A flat's own number is no listing's id, though a small file may have one like it.
        by_id = stated or (number if number in hosts and len(number) > 3 else None)
        only = next(iter(by_title[key])) if len(by_title[key]) == 1 else None
        ways = zip((by_setting.get(key), by_id, only), _WAYS, strict=True)
        found[key, stated] = next((way for way in ways if way[0]), (None, None))
    # Of several listings with one title, it is the one whose host has the other units.
    own_hosts = {hosts.get(listing_id or "") for listing_id, _ in found.values()} - {None}
    for (key, stated), (listing_id, _) in found.items():
        own = [other for other in by_title[key] if hosts[other] in own_hosts]
        if listing_id is None and len(own) == 1:
            found[key, stated] = own[0], "title"
    return pd.DataFrame(
        [found[p] for p in pairs], columns=["listing_id", "matched_by"], dtype=object
    )


def _groups(tables: Reader, seen: pd.DataFrame) -> list[str]:
    """One name for the titles that share a listing, or the same stays in different files."""
    nodes = [
        f"listing {listing_id}" if listing_id else f"title {key}"
        for listing_id, key in zip(seen["listing_id"], seen["key"], strict=True)
    ]
    files: dict[str, set[int]] = defaultdict(set)
    for node, file in zip(nodes, seen["precedence"], strict=True):
        files[node].add(file)
    # Where one file has both titles, a guest was moved from one unit to another.
    if set.intersection(*files.values()):
        return nodes
    same, node_of = _Sets(), dict(zip(seen["title"], nodes, strict=True))
    for titles in tables.rows(sql_beside(__file__, "shared_stays"), code_length=_CODE_LENGTH):
        one, other = (node_of[title] for title in titles)
        are_listed = all(same.first(node).startswith("listing") for node in (one, other))
        if not files[one] & files[other] and not are_listed:
            same.join(one, other)
    return [same.first(node) for node in nodes]


def _accounts(seen: pd.DataFrame) -> list[str]:
    """One name for the units that share files, and so a way of numbering their stays."""
    together = _Sets()
    for group, file in zip(seen["group"], seen["precedence"], strict=True):
        together.join(group, f"file {file}")
    return [together.first(group) for group in seen["group"]]


class _Sets:
    """Disjoint sets of names. SciPy's would add half a second of imports to each refresh."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}

    def first(self, name: str) -> str:
        """The alphabetically first of its set."""
        while name in self._parents:
            name = self._parents[name]
        return name

    def join(self, one: str, other: str) -> None:
        first, second = sorted(map(self.first, (one, other)))
        if first != second:
            self._parents[second] = first


def _named(seen: pd.DataFrame) -> pd.DataFrame:
    """By group, its unit. `seen` has the latest title last."""
    named = seen.groupby("group").agg(
        unit=("title", "last"),
        listing_id=("listing_id", "last"),
        matched_by=("matched_by", "last"),
        titles=("title", lambda titles: sorted(set(titles))),
        as_of=("speaks_as_of", "max"),
        first_as_of=("as_of", "min"),
        shows_future=("shows_future", "any"),
    )
    uses = Counter(named["unit"])
    named["unit"] = [
        f"{title} ({listing_id})" if uses[title] > 1 and pd.notna(listing_id) else title
        for title, listing_id in zip(named["unit"], named["listing_id"], strict=True)
    ]
    return named
