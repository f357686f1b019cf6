"""From features to the columns of conversion_forecast."""

import numpy as np
import pandas as pd

from pricing_assets.conversion.hurdle.model import Hurdle


def forecast_rows(
    hurdle: Hurdle, features: pd.DataFrame, booking_threshold: float, booking_value: float | None
) -> pd.DataFrame:
    forecast = hurdle.forecast(features, booking_threshold)
    rate = forecast["c2b_pct"] / 100
    return forecast.assign(
        expected_bookings=forecast["expected_clickouts"] * rate,
        max_cpc=rate * (np.nan if booking_value is None else booking_value),
    )
