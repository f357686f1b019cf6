"""Choosing the lag, and applying it to each day of the window."""

from datetime import timedelta

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.conversion.lag.incomplete import guess_shares, partial_days
from pricing_assets.conversion.lag.learning import learn_shares
from pricing_assets.conversion.lag.settings import LagSettings
from pricing_assets.conversion.lag.tables import BOOKING_LAG, CONVERSION_DAYS
from pricing_assets.warehouse.draft import Draft
from pricing_assets.warehouse.reader import sql_beside

_LEARNING_DAYS = 60


def write_completeness(tables: Draft, settings: LagSettings) -> None:
    """Write booking_lag and conversion_days."""
    days = tables.frame(sql_beside(__file__, "daily_totals"))
    days["is_partial"] = partial_days(tables, days)
    source, shares = _lag(tables, settings, days)
    shares = np.append(shares, 1.0)
    # A guess is about the last days, not about every day that was once an export's last.
    last_day = days["date"].iloc[-1]
    ages = (last_day - days["date"]).dt.days if source == "guess" else days["age_days"]
    days["known_share"] = shares[np.minimum(ages, len(shares) - 1)]
    tables.write(CONVERSION_DAYS, days)
    tables.write(
        BOOKING_LAG,
        pd.DataFrame({"age_days": range(len(shares)), "known_share": shares, "source": source}),
    )


def _lag(tables: Draft, settings: LagSettings, days: pd.DataFrame) -> tuple[str, Floats]:
    if settings.booking_lag_pct is not None:
        return "setting", np.array(settings.booking_lag_pct, float) / 100
    last_day = days["date"].iloc[-1].date()
    totals = tables.frame(
        sql_beside(__file__, "exported_totals"),
        first_day=last_day - timedelta(_LEARNING_DAYS),
        last_day=last_day + timedelta(int(days["age_days"].iloc[-1])),
    )
    if (learned := learn_shares(totals)) is not None:
        return "exports", learned
    guessed = guess_shares(tables, days)
    return "guess" if len(guessed) else "assumed", guessed
