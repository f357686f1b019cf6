"""Every step after the raw tables, in an order in which they can run."""

from pricing_assets.conversion.alerts import steps as alerts
from pricing_assets.conversion.backtest import steps as backtest
from pricing_assets.conversion.bids import steps as bids
from pricing_assets.conversion.features import steps as features
from pricing_assets.conversion.forecast import steps as forecast
from pricing_assets.conversion.history import steps as history
from pricing_assets.conversion.hurdle import steps as hurdle
from pricing_assets.conversion.labels import steps as labels
from pricing_assets.conversion.lag import steps as lag
from pricing_assets.conversion.outlook import steps as outlook
from pricing_assets.conversion.profile import steps as profile

STEPS = (
    *labels.STEPS,
    *history.STEPS,
    *profile.STEPS,
    bids.bid_changes,
    *lag.STEPS,
    *features.STEPS,
    *alerts.STEPS,
    *hurdle.STEPS,
    *backtest.STEPS,
    *forecast.STEPS,
    bids.booking_values,
    bids.bid_plan,
    *outlook.STEPS,
)
