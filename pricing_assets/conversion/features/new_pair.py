"""What the replay would say of a pair that it has not seen."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from pricing_assets.algorithms.pooling.shifts import summarise
from pricing_assets.conversion.features.cuts import after_breaks, remaining_share
from pricing_assets.conversion.features.lags import LAG_DAYS, PairRecord
from pricing_assets.conversion.features.tables import HOTEL_ATTRIBUTES
from pricing_assets.warehouse.reader import Reader


def pooled_effect(tables: Reader, kind: str, id_: str) -> pd.Series:
    """A hotel's or advertiser's own row of pooled_effects, or else the one for newcomers."""
    return tables.frame(
        """
        FROM pooled_effects WHERE kind = $kind AND (id = $id OR id IS NULL)
        ORDER BY id NULLS LAST LIMIT 1
        """,
        kind=kind,
        id=id_,
    ).iloc[0]


def new_pair_features(
    tables: Reader, day: date, hotel_id: str, advertiser_id: str, breaks: Mapping[str, float]
) -> pd.DataFrame:
    """Its row of lag_features on the forecast day, with a column for each signal's feature.

    `breaks` gives actual ÷ expected for each kind of open break that covers it.
    """
    hotel = pooled_effect(tables, "hotel", hotel_id)
    advertiser = pooled_effect(tables, "advertiser", advertiser_id)
    market = tables.frame("FROM pooling_days WHERE date = $day", day=day).iloc[0]
    rate, sd = summarise(
        np.array([hotel["log_odds"] + advertiser["log_odds"]]),
        np.array([hotel["variance"] + advertiser["variance"] + market["pair_sd"] ** 2]),
        market["market_sd"],
        market["day_sd"],
    )
    left = {kind: remaining_share(ratio) for kind, ratio in breaks.items()}
    record = PairRecord(1)
    known_days = tables.rows("SELECT date FROM conversion_days WHERE NOT is_partial ORDER BY date")
    for (known,) in known_days[-LAG_DAYS:]:
        record.observe(known.toordinal(), np.zeros(1), np.zeros(1), 1)
    attributes = tables.frame(
        f"SELECT {', '.join(HOTEL_ATTRIBUTES)} FROM raw_hotels WHERE hotel_id = $id", id=hotel_id
    )
    return pd.DataFrame(
        {
            "date": market["date"],
            "hotel_id": hotel_id,
            "advertiser_id": advertiser_id,
            "weekday": day.isoweekday(),
            "hotel_c2b_pct": hotel["c2b_pct"],
            "advertiser_c2b_pct": advertiser["c2b_pct"],
            "city_c2b_pct": hotel["city_c2b_pct"],
            **record.features(day.toordinal(), np.array([0]), market["market_c2b_pct"]),
            **after_breaks(
                rate,
                sd,
                np.array([market["new_pair_clickouts"]]),
                np.array([market["new_pair_clickouts_if_any"]]),
                np.array([left.get("lost_bookings", 1.0)]),
                np.array([left.get("lost_clicks", 1.0)]),
            ),
            **_typical_signals(tables, day),
        }
    ).join(attributes)


def _typical_signals(tables: Reader, day: date) -> dict[str, float]:
    """What the replay gives a pair with no values: the others' mean, and no departure from it."""
    means = tables.rows(
        """
        SELECT key, avg(value) FROM (
            SELECT unnest(map_entries(signal_features), recursive := true)
            FROM lag_features WHERE date = $day
        ) GROUP BY key
        """,
        day=day,
    )
    return {name: 0.0 if name.endswith("_vs_usual") else mean for name, mean in means}
