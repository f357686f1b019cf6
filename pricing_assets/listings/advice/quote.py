"""Advice for quoted places, on their own price or on one that the user wants judged."""

import pandas as pd

from pricing_assets.listings.advice.verdicts import advise
from pricing_assets.listings.advice.wording import explanations, money

ADVICE = (
    *("price", "position", "gap_pct", "price_percentile", "comparables_median_price", "demand"),
    *("verdict", "money_at_stake", "explanation"),
)


def advise_quotes(
    places: pd.DataFrame, comparables: pd.DataFrame, new_price: float | None
) -> pd.DataFrame:
    """Add ADVICE to the arguments of `advise`. A `new_price` is judged for the last place."""
    last = places.iloc[-1]
    is_untried = (places.index == places.index[-1]) & (new_price not in (None, last["price"]))
    advised = advise(
        places.assign(
            price=places["price"].mask(is_untried, new_price).astype(float),
            is_placeholder=places["is_placeholder"] & ~is_untried,
            is_untried=is_untried,
        ),
        comparables,
    )
    texts = explanations(advised)
    nights = last["expected_nights"]
    if (
        new_price
        and is_untried.any()
        and last["price"] > 0
        and not last["is_placeholder"]
        and nights >= 1
    ):
        needed = nights * last["price"] / new_price
        texts[-1] += (
            f" To earn what {nights:.0f} nights at {money(last['price'])} do, it would need "
            + (f"{needed:.0f} nights a year." if needed <= 365 else "more nights than a year has.")
        )
    return advised.assign(explanation=texts)
