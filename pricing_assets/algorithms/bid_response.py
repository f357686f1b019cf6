"""Learning how clicks and the price of a click follow the bid, from days on which bids changed.

Arrays have a row for each day and a column for each pair.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.bidding import ClickCurve

# Prior standard deviations of the log elasticity. They are conventions, wide enough for an
# elasticity of a third or three times the starting belief.
MARKET_SD, ADVERTISER_SD, PAIR_SD = 0.5, 0.2, 0.35
_TRAIT_SD = (0.5, 1.0)  # its slopes on the log of a pair's bid, and of its price over its bid
_SATURATION_SD = 1.0  # of the steepness less the elasticity
_DAY_SD = 0.2  # what a day does to the whole market's clicks or prices, in logs
# People raise a bid when its traffic rises: in the real keyword account a plain fit gives an
# elasticity of 6.4. So however many such changes there are, they weigh no more than the starting
# belief, and with each a pair's level may move this many times as far as its bid.
_OWN_CHANGE_SD = 2.0
_PASSES, _LARGEST_UPDATE = 8, 0.5
_SECOND_PRICE_BELOW = 0.9  # price ÷ bid
_PRICE_RESPONSE_SD = 0.4, 0.15, 0.3  # of a factor on its usual slope: market, advertiser and pair
_PRICE_FACTORS, _STEEPEST_PRICE = (0.1, 10), 2
# Of the log of that factor. At second price it is only as sure as the elasticity of clicks.
_SECOND_PRICE_SD, _OTHER_RULE_SD, _OTHER_RULE_ODDS = 0.3, 1.0, 0.3
_PRIOR_CLICKS = 3  # the weight of its advertiser's price ÷ bid in a pair's own
_PRICE_HALF_LIFE_DAYS = 3


@dataclass(frozen=True)
class BidRecord:
    bids: Floats
    """NaN where the bid is unknown, or the day says nothing of the pair."""
    clicks: Floats
    prices: Floats
    """NaN where no click was paid for."""
    is_advised: NDArray[np.bool_]
    """Whether the bid was the plan's."""
    current: Floats
    """Each pair's bid now."""
    advertiser: Integers


@dataclass(frozen=True)
class Response:
    """For each pair, at its current bid."""

    curve: ClickCurve
    elasticity_sd: Floats
    """In logs."""
    advertiser_sd: Floats
    """The part of that which the pair shares with its advertiser's others."""
    price: Floats
    """NaN if nothing was paid under a known bid in the whole market."""
    price_elasticity: Floats
    price_elasticity_sd: Floats


def learn_response(record: BidRecord, belief: float) -> Response:
    """`belief` is the elasticity of clicks to assume without evidence."""
    is_known = ~np.isnan(record.bids)
    first = record.bids[is_known.argmax(axis=0), np.arange(len(record.current))]
    first = np.where(np.isnan(first), record.current, first)
    change = _filled(np.log(record.bids / first))
    paid = np.where(np.isnan(record.prices / record.bids), 0, record.clicks)
    log_ratio = np.nan_to_num(np.log(record.prices / record.bids))
    at_first = paid * np.exp(-np.square(change / 0.1))
    first_ratio, usual_ratio = _pooled_mean(log_ratio, at_first, record.advertiser)
    bid_level = np.log(first) - _pooled_mean(np.log(first)[None], 1, record.advertiser)[1]
    traits = np.column_stack([bid_level, first_ratio - usual_ratio])

    curve, variance, shared = _fit_clicks(record, change, traits, belief)
    now = np.log(record.current / first)
    is_second = _pooled_mean(log_ratio, paid, record.advertiser)[1] < np.log(_SECOND_PRICE_BELOW)

    def usual_slope(elasticity: Floats, log_ratio: Floats) -> Floats:
        """At second price, one more click costs the bid. Otherwise the price follows it in full."""
        return np.where(is_second, elasticity * np.clip(np.expm1(-log_ratio), 0.05, 4), 1)

    age = np.arange(len(change))[::-1, None]
    recent = paid * 0.5 ** (
        (age - np.where(paid > 0, age, len(age)).min(axis=0)) / _PRICE_HALF_LIFE_DAYS
    )
    pair_ratio = _pooled_mean(log_ratio, recent, record.advertiser)[0]
    slopes = usual_slope(curve.elasticity_at(change), pair_ratio)
    scale, shared_scale, scale_sd = _fit_prices(record, change, paid, slopes)
    elasticity = curve.elasticity_at(now)
    slope = scale * (slopes + usual_slope(elasticity, pair_ratio)) / 2
    restated = np.exp(log_ratio + (slope.clip(max=_STEEPEST_PRICE) - 1) * (now - change))
    ratio = _pooled_mean(restated, recent, record.advertiser, _PRIOR_CLICKS * is_second + 1e-6)[0]
    usual = usual_slope(elasticity, np.log(np.maximum(ratio, 1e-9)))
    scale = np.minimum(scale, _STEEPEST_PRICE / usual)
    # At second price the two elasticities are tied, and prices show theirs better than clicks do.
    elasticity = elasticity * scale ** (is_second * _chance_of_second_price(shared_scale))
    return Response(
        ClickCurve(elasticity, np.maximum(curve.steepness, elasticity)),
        np.sqrt(variance),
        np.sqrt(shared),
        np.where(paid.any(), ratio * record.current, np.nan),
        scale * usual,
        scale_sd * usual,
    )


def _chance_of_second_price(scale: Floats) -> Floats:
    """Given prices that follow the bid `scale` times as fast as that rule has them do."""
    sd = np.array([[_SECOND_PRICE_SD], [_OTHER_RULE_SD]])
    second, other = np.exp(-np.square(np.log(scale) / sd) / 2) / sd
    return np.asarray(second / (second + _OTHER_RULE_ODDS * other))


def _filled(values: Floats) -> Floats:
    """Each NaN as the day before, or 0 at the start."""
    days = np.where(np.isnan(values), 0, np.arange(len(values))[:, None])
    return np.nan_to_num(np.take_along_axis(values, np.maximum.accumulate(days), axis=0))


def _pooled_mean(
    values: Floats, weights: Floats | float, group: Integers, prior: Floats | float = _PRIOR_CLICKS
) -> tuple[Floats, Floats]:
    """Each pair's mean over the days, shrunk to its advertiser's; and that, to the market's."""
    weight = np.broadcast_to(weights, values.shape).sum(axis=0)
    total = (weights * values).sum(axis=0)
    # A busy pair is still one pair of its advertiser.
    say = 1 / (weight + _PRIOR_CLICKS)
    market = say @ total / max(say @ weight, 1e-300)
    shared = (np.bincount(group, say * total) + market) / (np.bincount(group, say * weight) + 1)
    return (total + prior * shared[group]) / (weight + prior), shared[group]


def _fit_clicks(
    record: BidRecord, change: Floats, traits: Floats, belief: float
) -> tuple[ClickCurve, Floats, Floats]:
    """The curves at each pair's first bid, and the variance of the log elasticity: all, and shared.

    A pair's log elasticity is the sum of the market's, its traits', its advertiser's and its own
    effects. This is Gauss-Newton on a quasi-Poisson model whose levels drift from day to day.
    """
    n_pairs = len(record.current)
    counts = ~np.isnan(record.bids) & (np.cumsum(record.clicks, axis=0) > 0)
    clicks = record.clicks * counts
    moves = np.diff(change, axis=0, prepend=0)
    own_moves = np.square(moves * ~record.is_advised)
    own_share = own_moves.sum(axis=0) / np.maximum(np.square(moves).sum(axis=0), 1e-300)
    design = np.column_stack([np.ones(n_pairs), own_share, traits])
    prior = np.square([MARKET_SD, MARKET_SD, *_TRAIT_SD, _SATURATION_SD])
    bias = np.zeros(n_pairs)
    effect, saturation, pair_variance = np.zeros(n_pairs), 0.0, PAIR_SD**2
    shared = np.full(n_pairs, MARKET_SD**2 + ADVERTISER_SD**2)
    variance = shared + pair_variance

    def curve_of(effect: Floats, saturation: Floats | float) -> ClickCurve:
        elasticity = belief * np.exp(effect)
        return ClickCurve(elasticity, elasticity + saturation)

    for _ in range(_PASSES if moves.any() else 0):
        log_clicks = curve_of(effect, saturation).log_clicks(change)
        by_effect = (curve_of(effect + 1e-4, saturation).log_clicks(change) - log_clicks) / 1e-4
        by_saturation = (curve_of(effect, saturation + 1e-4).log_clicks(change) - log_clicks) / 1e-4
        mean, days = _fitted_means(clicks, np.exp(log_clicks) * counts)
        # An outlier counts as five standard deviations, or as three times the mean.
        residual = np.minimum(clicks / mean - 1, np.maximum(5 / np.sqrt(mean), 2)) * counts
        series = np.stack(
            [
                by_effect,
                *(by_effect * trait for trait in design.T),
                by_saturation,
                residual + np.log(days) + by_effect * effect + by_saturation * saturation,
            ],
            axis=1,
        )
        dispersion, drift = _scatter(residual, mean)
        products, of_days = _whitened_products(
            series, 1 / mean + dispersion, drift + _OWN_CHANGE_SD**2 * own_moves
        )

        of_pairs, own_variance = _without_effect(products, pair_variance)
        sums = np.zeros((record.advertiser.max() + 1, *products.shape[1:]))
        np.add.at(sums, record.advertiser, of_pairs)
        of_advertisers, advertiser_variance = _without_effect(sums, ADVERTISER_SD**2)
        total = of_advertisers.sum(axis=0)[1:, 1:] + of_days
        precision, score = total[:-1, :-1] + np.diag(1 / prior), total[:-1, -1]
        # A larger elasticity lets smaller effects explain the pairs' differences. Laplace's
        # approximation charges for that, or the elasticity runs away where all bids move alike.
        kept = own_variance / pair_variance
        learned = (1 - advertiser_variance / ADVERTISER_SD**2) / np.maximum(sums[:, 0, 0], 1e-300)
        score[:-1] -= (1 - kept + learned[record.advertiser] * of_pairs[:, 0, 0]) @ design
        common = np.linalg.solve(precision, score)
        if common[-1] < 0:  # clicks that grow ever faster would have no best bid
            common = np.append(np.linalg.solve(precision[:-1, :-1], score[:-1]), 0)
        left = np.append(-common, 1)
        advertiser = (advertiser_variance * (sums[:, 0, 1:] @ left))[record.advertiser]
        own = own_variance * (products[:, 0, 1:] @ left - products[:, 0, 0] * advertiser)

        update = design @ common[:-1] + advertiser + own - effect
        effect = effect + np.clip(update, -_LARGEST_UPDATE, _LARGEST_UPDATE)
        saturation += float(np.clip(common[-1] - saturation, -_LARGEST_UPDATE, _LARGEST_UPDATE))
        bias = common[1] * own_share
        pair_variance = (own @ own + 5 * PAIR_SD**2) / ((1 - kept).sum() + 5)  # MacKay's update
        shared = np.linalg.inv(precision)[0, 0] + advertiser_variance[record.advertiser]
        variance = own_variance + kept**2 * shared
    return curve_of(effect - bias, saturation * np.exp(-bias)), variance, shared


def _fitted_means(clicks: Floats, exposure: Floats) -> tuple[Floats, Floats]:
    """Exposure × a factor for each pair × one for each day; and the latter."""
    days = np.ones((len(clicks), 1))
    for _ in range(3):
        pairs = (clicks.sum(axis=0) + 0.5) / np.maximum((exposure * days).sum(axis=0), 0.5)
        # However busy, a pair is one witness of the day.
        say = 1 / (1 + 0.1 * pairs * exposure)
        seen, due = ((say * each).sum(axis=1) for each in (clicks, exposure * pairs))
        days = ((seen + _DAY_SD**-2) / (due + _DAY_SD**-2))[:, None]
    return np.maximum(exposure * pairs * days, 1e-9), days


def _scatter(residual: Floats, mean: Floats) -> tuple[float, float]:
    """The relative variance of a day's clicks beyond Poisson, and of the level's daily step.

    They are the intercept and the slope of the residuals' variogram.
    """

    def semivariance(lag: int, guess: float) -> float:
        poisson = (1 / mean[lag:] + 1 / mean[:-lag]) / 2
        weight = np.square(poisson + 0.1) ** -1
        excess = np.square(residual[lag:] - residual[:-lag]) / 2 - poisson
        return float(((weight * excess).sum() + 100 * guess) / (weight.sum() + 100))

    near = semivariance(1, 0.1)
    return max(near, 0.003), max((semivariance(7, near) - near) / 3, 1e-4)


def _whitened_products(series: Floats, noise: Floats, drift: Floats) -> tuple[Floats, Floats]:
    """The cross products of `series` (days × series × pairs): each pair's, and the days'.

    A Kalman filter takes out each pair's wandering level, and what a day does to all pairs. The
    first series stands for a pair's own effect, so it keeps the latter.
    """
    level, variance = np.zeros(series.shape[1:]), np.ones(series.shape[2])
    whitened, shared = np.empty_like(series), np.empty((len(series), series.shape[1] - 1))
    for day, values in enumerate(series):
        variance += drift[day]
        weight = 1 / (variance + noise[day])
        shared[day] = (values - level)[1:] @ weight / (weight.sum() + _DAY_SD**-2)
        level[1:] += shared[day, :, None]
        surprise = values - level
        whitened[day] = surprise * np.sqrt(weight)
        level += variance * weight * surprise
        variance *= 1 - variance * weight
    by_pair = np.ascontiguousarray(whitened.transpose(2, 1, 0))
    return by_pair @ by_pair.transpose(0, 2, 1), shared.T @ shared / _DAY_SD**2


def _without_effect(products: Floats, prior: float) -> tuple[Floats, Floats]:
    """Integrate out a random effect on the first series; also gives its posterior variance."""
    variance = 1 / (products[:, 0, 0] + 1 / prior)
    return products - variance[:, None, None] * products[:, :, :1] * products[:, :1], variance


def _fit_prices(
    record: BidRecord, change: Floats, paid: Floats, slopes: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each pair's factor on the usual `slopes`; its advertiser's; and that one's deviation.

    They come from a regression of each day's change in log price on the change that was due.
    """
    weight = 1 / (1 + 5 / np.maximum(paid[1:], 1e-9) + 5 / np.maximum(paid[:-1], 1e-9))
    due = (slopes[1:] + slopes[:-1]) / 2 * np.diff(change, axis=0)
    seen = np.nan_to_num(np.diff(np.log(record.prices), axis=0))
    weight /= ((weight * np.square(seen - due)).sum() + 0.02) / ((weight > 1e-6).sum() + 1)
    days = weight.sum(axis=1, keepdims=True) + _DAY_SD**-2
    due, seen = (each - (weight * each).sum(axis=1, keepdims=True) / days for each in (due, seen))
    of_market, of_advertiser, of_pair = np.square(_PRICE_RESPONSE_SD)
    is_own = ~record.is_advised[1:]
    weight /= np.where(is_own, 1 + of_market * (weight * due**2)[is_own].sum(), 1)

    information, score = ((weight * due * each).sum(axis=0) for each in (due, seen - due))
    kept = 1 / (1 + of_pair * information)
    pooled, pooled_score = (np.bincount(record.advertiser, kept * s) for s in (information, score))
    shared = 1 / (1 + of_advertiser * pooled)
    market_variance = 1 / (shared @ pooled + 1 / of_market)
    excess = shared * (market_variance * (shared @ pooled_score) + of_advertiser * pooled_score)
    sd = np.sqrt(shared * of_advertiser + shared**2 * market_variance)
    excess, sd = excess[record.advertiser], sd[record.advertiser]
    own = kept * (excess + of_pair * score)
    return np.clip(1 + own, *_PRICE_FACTORS), np.clip(1 + excess, *_PRICE_FACTORS), sd
