"""The features in words, for plots."""

from pricing_assets.conversion.features.tables import SIGNAL_SUFFIXES
from pricing_assets.conversion.labels import Labels

_LAGGED = {"n_clickouts": "Clickouts", "n_bookings": "Bookings", "c2b_pct": "Rate"}
_LAGS = {
    "lag_1d": "the day before",
    "lag_3d_mean": "3-day mean",
    "lag_3d_sd": "3-day spread",
    "lag_change": "last change",
}
_WORDS = {
    **{
        f"{name}_{lag}": f"{quantity}, {words}"
        for name, quantity in _LAGGED.items()
        for lag, words in _LAGS.items()
    },
    "weekday": "Weekday",
    "stars": "Stars",
    "n_reviews": "Reviews",
    "rating": "Rating",
    "n_active_days": "Days with clicks",
    "probability_of_booking": "Share of days with a booking",
    "shrunk_c2b_pct": "Pair's past rate",
    "pooled_c2b_pct": "Pooled rate",
    "pooled_log_odds_sd": "Pooled rate's uncertainty",
    "hotel_c2b_pct": "{hotel}'s rate",
    "advertiser_c2b_pct": "{advertiser}'s rate",
    "city_c2b_pct": "City's rate",
    "expected_clickouts": "Expected clickouts",
    "clickouts_if_any": "Clickouts if any",
}
_LONGEST_SIGNAL = 16


def in_words(feature: str, labels: Labels) -> str:
    for suffix, meaning in SIGNAL_SUFFIXES.items():
        if feature.endswith(suffix):
            name = feature.removesuffix(suffix).replace("_pct", " %").replace("_", " ")
            name = name if len(name) <= _LONGEST_SIGNAL else name[: _LONGEST_SIGNAL - 1] + "…"
            return f"{name.capitalize()}, {meaning}"
    return _WORDS[feature].format(hotel=labels.hotel, advertiser=labels.advertiser).capitalize()
