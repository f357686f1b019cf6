"""How big a listing is. Summary files say so only in the title."""

from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pricing_assets.algorithms import cores

SIZES = ("bedrooms", "bathrooms", "accommodates")

BEDROOMS = (
    r"(?:(?:big|double|full|huge|large|private|real|separate|spacious) )?"
    r"(?:(?:bed ?r|bdr|hab|dorm|chambre)\pL*|(?:brm?s?|bd[ms]?|b/r|rooms)\b)"
)
"""What follows a number of bedrooms."""
GUESTS = r"(?:sleeps|fits|for|para)(?: up to| hasta)?"
"""What stands before a number of guests."""

_IN_TITLE = {
    "bedrooms": rf"\b(?P<count>\d)(?:\.5)?[ -]*{BEDROOMS}",
    "bathrooms": r"\b(?P<count>\d(?:\.\d)?)[ -]*(?:full |shared |private )?(?:bath|ba\b)",
    "accommodates": rf"\b{GUESTS} (?P<count>\d\d?)\b",
}
# "Room in a sunny 3BR" does not offer three bedrooms.
_FLAT_AROUND_ROOM = rf"((?:room|\brm|\bbr)\b[^·\d]*\bin\b[^·\d]*)\d[ -]*{BEDROOMS}"
# These count no guests: "for 2 months", a price as in "for 45", and "para una familia" in digits.
_NOT_GUESTS = (
    r"\b(?:for|para) (?:\d[\d +-]*(?:day|night|week|month|year|d[ií]a|mes|%|[/.]\d)|[2-9]\d\b)"
    r"|\bpara 1\b"
)


def with_sizes(listings: pd.DataFrame) -> pd.DataFrame:
    """Fill the gaps in SIZES from the title."""
    titles = pc.utf8_lower(pa.array(listings["name"].astype("str")))
    titles = pc.replace_substring(titles, "studio", " 0 br ")
    titles = pc.replace_substring_regex(titles, f"{_FLAT_AROUND_ROOM}|{_NOT_GUESTS}", r"\1")
    matches = cores.in_parallel(partial(pc.extract_regex, titles), _IN_TITLE.values())
    found = {
        name: pc.struct_field(match, "count").cast(pa.float64())
        for name, match in zip(_IN_TITLE, matches, strict=True)
    }
    return listings.assign(
        **{
            name: listings[name].fillna(pd.Series(counts.to_numpy(False), listings.index))
            for name, counts in found.items()
        }
    )
