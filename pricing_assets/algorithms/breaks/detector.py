"""Opening and closing breaks, day by day.

Every pair, hotel and advertiser and the market has a CUSUM: the largest sum of its evidence over
the last few days. A break opens when that passes a threshold which grows with the number of groups
tested. Where nested groups pass together, the one that explains the figures best opens, its pairs
are set aside, and the others are tested again without them.
"""

from collections import deque
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats, Integers, Singles
from pricing_assets.algorithms.breaks.evidence import Symptom, Totals, log_negative_binomial
from pricing_assets.algorithms.renumbering import Renumbering

Scope = Literal["market", "advertiser", "hotel", "pair"]
Flags = NDArray[np.bool_]
SCOPES: tuple[Scope, ...] = ("market", "advertiser", "hotel", "pair")
# Conventions, unless a comment gives the evidence.
LOOKBACK_DAYS = 7
_MARGIN = 2.5  # the threshold is log(groups tested) + this
_LOWEST_THRESHOLD = 7.0  # about one false alert in a simulated month of 150 pairs
_RECOVERY_THRESHOLD = 2.5  # a break closes on less evidence than it takes to open
_BROAD_PENALTY = 2.0  # a hotel is blamed rather than its one pair only if the others fail too
_RECORD_DELAY = 3  # days before a day counts as normal scatter, lest a break excuse itself
_RECORD_MEMORY = 0.97
_NOTHING = 1e-9  # a group with no more than this expected is not judged
_SAME_FACTOR = 0.01  # a change in the market's day that is too small to weigh its parts again
_IDLE_DAYS = 7  # a break closes after so many days with nothing to judge it by


@dataclass
class Break:
    scope: Scope
    pairs: Integers
    """Those that it covers. Some time after it has closed, only the first is kept."""
    since: int
    opened: int
    last: int
    """The last day on which it was seen."""
    expected: float
    actual: float
    closed: int | None = None
    has_recovered: bool = False
    recovery: float = 0.0
    """The evidence so far that it has ended."""

    @property
    def ratio(self) -> float:
        return self.actual / self.expected


@dataclass(frozen=True)
class _Day:
    """In single precision, as a week of these is the largest part of a market's state."""

    day: int
    figures: Singles
    """Rows of expected, actual, variance and detail, by pair; zero for pairs set aside."""
    shared_variance: float
    evidence: Singles


class BreakDetector:
    """Watches one symptom. `breaks` lists all that were ever found."""

    def __init__(self, symptom: Symptom, hotel_of_pair: Integers, advertiser_of_pair: Integers):
        self.symptom = symptom
        self.breaks: list[Break] = []
        self.open: list[Break] = []
        self._hotels, self._advertisers = hotel_of_pair, advertiser_of_pair
        self._recent: deque[_Day] = deque(maxlen=LOOKBACK_DAYS)
        # Each group's own record: its squared misses beyond the model's variance, and their scale.
        self._excess, self._scale, self._all_actual = np.zeros((3, self._first_groups()[-1]))

    def renumber(
        self, hotel_of_pair: Integers, advertiser_of_pair: Integers, pairs: Renumbering
    ) -> None:
        """Take in new pairs. An open break covers those of its hotel, advertiser or market."""
        sizes = np.diff(self._first_groups())
        self._hotels, self._advertisers = hotel_of_pair, advertiser_of_pair
        firsts = self._first_groups()
        places = [*map(np.arange, sizes[:-1]), pairs.places]
        groups = Renumbering(np.concatenate([*map(np.add, firsts, places)]), firsts[-1])
        self._excess, self._scale, self._all_actual = (
            groups.of(values) for values in (self._excess, self._scale, self._all_actual)
        )
        for place in range(len(self._recent)):
            past = self._recent[place]
            self._recent[place] = replace(
                past, figures=pairs.of(past.figures), evidence=groups.of(past.evidence)
            )
        for each in self.breaks:
            each.pairs = pairs.places[each.pairs[:1]]
        for each in self.open:
            if each.scope != "pair":
                codes = self._codes(each.scope)
                each.pairs = np.flatnonzero(codes == codes[each.pairs[0]])

    @property
    def is_broken(self) -> Flags:
        """For each pair, whether an open break covers it."""
        covered = np.zeros(len(self._hotels), bool)
        for each in self.open:
            covered[each.pairs] = True
        return covered

    def observe(
        self,
        day: int,
        expected: Floats,
        actual: Floats,
        variance: Floats,
        detail: Floats | None = None,
        shared_variance: float = 0,
    ) -> None:
        """Judge a day from each pair's figures. A pair with nothing `expected` is not judged.

        `variance` is that of a pair's `actual` beyond Poisson noise, and `shared_variance` that of
        the market's level, in logs. `detail` is summed, and divided as `Totals` needs.
        """
        detail = np.zeros_like(actual) if detail is None else detail
        figures = np.array([expected, actual, variance, detail], np.float32)
        self._all_actual += self._sum(figures[1])
        figures *= expected > 0
        set_aside = self.is_broken  # those that close today start afresh tomorrow
        for each in self.open:
            self._follow(each, day, *figures[:3, each.pairs].sum(axis=1, dtype=float))
        self.open = [each for each in self.open if each.closed is None]
        figures *= ~set_aside
        evidence = self._weigh(figures, shared_variance, np.ones(len(self._scale), bool))
        self._recent.append(_Day(day, figures, shared_variance, evidence))
        while found := self._best_explanations():
            self.breaks += found
            self.open += found
            self._set_aside(np.concatenate([each.pairs for each in found]))
        if len(self._recent) > _RECORD_DELAY:
            self._add_to_record(self._recent[-1 - _RECORD_DELAY])

    def _codes(self, scope: Scope) -> Integers:
        """Each pair's group among those of a scope."""
        if scope in ("hotel", "advertiser"):
            return self._hotels if scope == "hotel" else self._advertisers
        return np.arange(len(self._hotels)) * (scope == "pair")

    def _first_groups(self) -> Integers:
        """Groups are numbered through the SCOPES: where each starts, and then their count."""
        sizes = 1, self._advertisers.max() + 1, self._hotels.max() + 1, len(self._hotels)
        return np.cumsum([0, *sizes])

    def _sum(self, singles: Singles | Floats) -> Floats:
        """By group."""
        values = singles.astype(float, copy=False)
        advertisers = np.bincount(self._advertisers, values)
        hotels = np.bincount(self._hotels, values)
        return np.concatenate([[advertisers.sum()], advertisers, hotels, values])

    def _totals(self, figures: Singles, shared_variance: float) -> tuple[Floats, Floats, Floats]:
        """Each group's expected and actual figure, and the spread of their ratio."""
        expected, actual, variance = map(self._sum, figures[:3])
        spread = variance / np.square(np.where(expected > _NOTHING, expected, 1))
        return expected, actual, spread + (shared_variance + self.symptom.least_spread)

    def _set_aside(self, pairs: Integers) -> None:
        """Take pairs out of the recent days, and weigh again the groups that this concerns."""
        is_chosen = np.zeros(len(self._hotels))
        is_chosen[pairs] = 1
        has_chosen = self._sum(is_chosen) > 0
        for past in self._recent:
            before = _market_factor(past.figures)
            past.figures[:, pairs] = 0
            groups = has_chosen | (abs(_market_factor(past.figures) - before) > _SAME_FACTOR)
            past.evidence[groups] = self._weigh(past.figures, past.shared_variance, groups)[groups]

    def _weigh(self, figures: Singles, shared_variance: float, groups: Flags) -> Singles:
        """A day's evidence against each of these groups, and zero for the others."""
        expected, actual, spread = self._totals(figures, shared_variance)
        evidence = np.zeros(len(expected), np.float32)
        # Most pairs of a large market have had too little for a break to open.
        judged = np.flatnonzero(
            groups & (expected > _NOTHING) & (self._all_actual >= self.symptom.least_expected)
        )
        usual = expected[judged]
        if self.symptom.is_loss:
            # The log chance of a pause: its mean over the pairs, times their effective number.
            of_pairs = figures[0].astype(float)
            squares = self._sum(np.square(of_pairs))[judged]
            detail = self._sum(of_pairs * figures[3])[judged] * usual / squares
            usual[judged > 0] *= _market_factor(figures)
        else:
            detail = self._sum(figures[3])[judged]
        own = np.maximum(self._excess[judged], 0) / np.maximum(self._scale[judged], 1e-300)
        found = self.symptom.evidence(Totals(usual, actual[judged], spread[judged] + own, detail))
        is_beyond_limit = self.symptom.is_beyond_limit(actual[judged] / usual)
        evidence[judged] = np.where(is_beyond_limit, found, np.minimum(found, 0))
        return evidence

    def _best_explanations(self) -> list[Break]:
        """The groups that pass the threshold and share no pair with one that explains more."""
        newest_first = list(reversed(self._recent))
        today = newest_first[0]
        groups = np.flatnonzero(today.evidence > 0)
        sums = np.cumsum([past.evidence[groups] for past in newest_first], axis=0, dtype=float)
        n_tested = np.count_nonzero(self._sum(today.figures[0]) >= 1)
        passes = sums.max(axis=0) > max(np.log(n_tested + 1) + _MARGIN, _LOWEST_THRESHOLD)
        if not passes.any():
            return []
        groups = groups[passes]
        age = sums[:, passes].argmax(axis=0)
        within = np.arange(len(newest_first))[:, None] <= age
        expected, actual = (
            (within * [self._sum(past.figures[row])[groups] for past in newest_first]).sum(axis=0)
            for row in (0, 1)
        )
        deviance = expected - actual + actual * np.log(np.maximum(actual, 1e-300) / expected)
        firsts = self._first_groups()
        scopes = np.searchsorted(firsts, groups, "right") - 1
        is_broad = scopes != SCOPES.index("pair")
        # What has never worked is not broken, only poor, and the pooled rate must learn that.
        before = self._all_actual[groups] - actual
        matters = np.minimum(expected, before) >= self.symptom.least_expected
        ranked = np.argsort(_BROAD_PENALTY * is_broad - deviance, kind="stable")
        found, is_claimed = [], np.zeros(len(self._hotels), bool)
        for best in ranked[matters[ranked]]:
            scope = SCOPES[scopes[best]]
            pairs = np.flatnonzero(self._codes(scope) == groups[best] - firsts[scopes[best]])
            if not is_claimed[pairs].any():
                since = newest_first[age[best]].day
                totals = float(expected[best]), float(actual[best])
                found.append(Break(scope, pairs, since, today.day, today.day, *totals))
            is_claimed[pairs] = True
            if is_claimed.all():
                break
        return found

    def _follow(
        self, found: Break, day: int, expected: float, actual: float, variance: float
    ) -> None:
        """Count another day of an open break, or close it."""
        if expected > 0:
            if self.symptom.is_loss:
                broken_ratio = (found.actual + 0.2) / (found.expected + 0.2)
                sound, broken = log_negative_binomial(
                    np.array(actual),
                    expected * np.array([1, broken_ratio]),
                    np.array([variance / expected**2 + 0.05, 0.3]),
                )
                found.recovery = max(found.recovery + sound - broken, 0)
                if self.symptom.is_beyond_limit(np.array(actual / expected)):
                    found.recovery = min(found.recovery, _RECOVERY_THRESHOLD)
                found.has_recovered = bool(found.recovery > _RECOVERY_THRESHOLD)
            else:
                found.has_recovered = bool(actual / expected < self.symptom.limit**0.5)
            if not found.has_recovered:
                found.expected += expected
                found.actual += actual
                found.last = day
        is_over = day - found.opened >= self.symptom.longest_days or day - found.last >= _IDLE_DAYS
        if found.has_recovered or is_over:
            found.closed = day

    def _add_to_record(self, past: _Day) -> None:
        expected, actual, spread = self._totals(past.figures, past.shared_variance)
        scale = np.square(expected)
        poisson = expected if self.symptom.is_loss else 0
        # A rise to ten times the forecast says nothing about how often a group falls to zero.
        miss = np.minimum(np.square(actual - expected) - poisson, scale)
        self._excess = _RECORD_MEMORY * self._excess + miss - spread * scale
        self._scale = _RECORD_MEMORY * self._scale + scale


def _market_factor(figures: Singles) -> float:
    """A poor day for the whole market is not held against each of its parts."""
    expected, actual = figures[:2].sum(axis=1, dtype=float)
    return float(np.clip(actual / max(expected, _NOTHING), 0.5, 1))
