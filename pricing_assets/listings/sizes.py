"""How big a listing is. Summary files say so only in the title."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

SIZES = ("bedrooms", "bathrooms", "accommodates")

_IN_TITLE = {
    "bedrooms": r"\b(?P<count>\d)[ -]*(?:bed ?r|bdr|brs?\b|bds?\b|hab|dorm|chambre)",
    "bathrooms": r"\b(?P<count>\d(?:\.\d)?)[ -]*(?:full |shared |private )?(?:bath|ba\b)",
    "accommodates": r"(?:sleeps|fits)(?: up to)? (?P<count>\d\d?)\b",
}


def with_sizes(listings: pd.DataFrame) -> pd.DataFrame:
    """Fill the gaps in SIZES from the title."""
    titles = pc.utf8_lower(pa.array(listings["name"].astype("str")))
    titles = pc.replace_substring(titles, "studio", " 0 br ")
    found = {
        name: pc.struct_field(pc.extract_regex(titles, pattern), "count").cast(pa.float64())
        for name, pattern in _IN_TITLE.items()
    }
    return listings.assign(
        **{
            name: listings[name].fillna(pd.Series(counts.to_numpy(False), listings.index))
            for name, counts in found.items()
        }
    )
