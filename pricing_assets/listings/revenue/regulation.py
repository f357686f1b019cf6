"""What a city's listings show of its rules on short lets. The files hold no law."""

import pandas as pd

from pricing_assets.listings.attributes.lets import LET_TYPE_SQL, MONTHLY_NIGHTS, is_monthly
from pricing_assets.warehouse.reader import Reader, sql_beside

# Both are conventions.
_MANY_MONTHLY_PCT = 25
_NEIGHBOURS = 100


def signs_of_regulation(tables: Reader, place: pd.DataFrame) -> list[str]:
    """Sentences for the one row of `place`."""
    let_type = "monthly" if is_monthly(place).item() else "nightly"
    [(monthly_pct, has_licences, count, licensed_pct, exempt_pct)] = tables.rows(
        sql_beside(__file__, "regulation").format(let_type=LET_TYPE_SQL),
        latitude=place["latitude"].item(),
        longitude=place["longitude"].item(),
        let_type=let_type,
        neighbours=_NEIGHBOURS,
    )
    signs = []
    if monthly_pct >= _MANY_MONTHLY_PCT:
        signs.append(
            f"{monthly_pct:.0f}% of the city's listings let only by the month ({MONTHLY_NIGHTS} "
            "nights or more), which often means that shorter lets need a permit. This quote is "
            f"for a {let_type} let."
            + " For a monthly one, add --set minimum_nights=30."
            * (let_type == "nightly")
        )
    if not has_licences:
        signs.append("No listing in the city's newest file states a licence.")
    elif count:
        exempt = f", and {exempt_pct:.0f}% an exemption" if exempt_pct else ""
        signs.append(
            f"Of the {count} nearest {let_type} lets, {licensed_pct:.0f}% state a licence{exempt}."
        )
    return signs
