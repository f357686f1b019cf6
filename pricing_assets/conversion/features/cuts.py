"""What an open break does to a forecast."""

import numpy as np

from pricing_assets.algorithms.arrays import Floats

_RECOVERY_CHANCE = 0.1  # that an open break is mended by tomorrow
_BREAK_SD = 1.0  # in log-odds: a break may deepen, or end


def remaining_share(ratio: float) -> float:
    """The share of the usual forecast that is left, given the break's actual ÷ expected so far."""
    return min(ratio + _RECOVERY_CHANCE * (1 - ratio), 0.99)


def after_breaks(
    rate: Floats, sd: Floats, clicks: Floats, if_any: Floats, rate_left: Floats, clicks_left: Floats
) -> dict[str, Floats]:
    """The columns of lag_features that breaks change."""
    return {
        "pooled_c2b_pct": 100 * rate * rate_left,
        "pooled_log_odds_sd": np.sqrt(np.square(sd) + _BREAK_SD**2 * (rate_left < 1)),
        "expected_clickouts": clicks * clicks_left,
        "clickouts_if_any": np.maximum(if_any * clicks_left, 1),
        "break_factor": rate_left,
    }
