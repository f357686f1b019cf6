"""Opening and closing breaks, day by day.

Every pair, hotel and advertiser and the market has a CUSUM: the largest sum of its evidence over
the last few days. A break opens when that passes a threshold which grows with the number of groups
tested. Where nested groups pass together, the one that explains the figures best opens, its pairs
are set aside, and the others are tested again without them.
"""

from collections import deque
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pricing_assets.algorithms.arrays import Floats, Integers
from pricing_assets.algorithms.breaks.evidence import Symptom, Totals, log_negative_binomial

Scope = Literal["market", "advertiser", "hotel", "pair"]
SCOPES: tuple[Scope, ...] = ("market", "advertiser", "hotel", "pair")
LOOKBACK_DAYS = 7
_MARGIN = 2.5  # the threshold is log(groups tested) + this
_LOWEST_THRESHOLD = 7.0
_RECOVERY_THRESHOLD = 2.5  # a break closes on less evidence than it takes to open
_BROAD_PENALTY = 2.0  # a hotel is blamed rather than its one pair only if the others fail too
_RECORD_DELAY = 3  # days before a day counts as normal scatter, lest a break excuse itself
_RECORD_MEMORY = 0.97
_IDLE_DAYS = 7  # a break closes after so many days with nothing to judge it by


@dataclass
class Break:
    scope: Scope
    pairs: Integers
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
    day: int
    figures: Floats
    """Rows of expected, actual, variance and detail, by pair; zero for pairs set aside."""
    shared_variance: float
    totals: Totals
    evidence: Floats


class BreakDetector:
    """Watches one symptom. `breaks` lists all that were ever found."""

    def __init__(self, symptom: Symptom, hotel_of_pair: Integers, advertiser_of_pair: Integers):
        self.symptom = symptom
        self.breaks: list[Break] = []
        self.open: list[Break] = []
        self._n_pairs = n_pairs = len(hotel_of_pair)
        codes = [np.zeros(n_pairs, int), advertiser_of_pair, hotel_of_pair, np.arange(n_pairs)]
        sizes = [int(code.max()) + 1 for code in codes]
        self._groups = np.array(codes) + np.cumsum([0, *sizes[:-1]])[:, None]
        self._scope_of_group = np.repeat(np.arange(len(SCOPES)), sizes)
        self._recent: deque[_Day] = deque(maxlen=LOOKBACK_DAYS)
        # Each group's own record: its squared misses beyond the model's variance, and their scale.
        self._excess, self._scale = np.zeros((2, sum(sizes)))
        self._all_actual = np.zeros(sum(sizes))

    @property
    def is_broken(self) -> NDArray[np.bool_]:
        """For each pair, whether an open break covers it."""
        covered = np.zeros(self._n_pairs, bool)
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
        figures = np.array([expected, actual, variance, 0 * actual if detail is None else detail])
        figures *= expected > 0
        self._all_actual += self._sum(actual)
        set_aside = self.is_broken  # those that close today start afresh tomorrow
        for each in self.open:
            self._follow(each, day, *figures[:3, each.pairs].sum(axis=1))
        self.open = [each for each in self.open if each.closed is None]
        self._recent.append(self._weigh(day, figures * ~set_aside, shared_variance))
        while found := self._best_explanations():
            self.breaks += found
            self.open += found
            for place, past in enumerate(list(self._recent)):
                past.figures[:, np.concatenate([each.pairs for each in found])] = 0
                self._recent[place] = self._weigh(past.day, past.figures, past.shared_variance)
        if len(self._recent) > _RECORD_DELAY:
            self._add_to_record(self._recent[-1 - _RECORD_DELAY])

    def _sum(self, values: Floats) -> Floats:
        """By group."""
        return np.asarray(np.bincount(self._groups.ravel(), np.tile(values, len(SCOPES))), float)

    def _weigh(self, day: int, figures: Floats, shared_variance: float) -> _Day:
        expected, actual, variance, detail = map(self._sum, figures)
        judged = expected > 1e-9
        safe = np.where(judged, expected, 1)
        spread = variance / safe**2 + shared_variance + self.symptom.least_spread
        if self.symptom.is_loss:
            # The log chance of a pause: its mean over the pairs, times their effective number.
            squares = np.maximum(self._sum(np.square(figures[0])), 1e-300)
            detail = self._sum(figures[0] * figures[3]) * safe / squares
            # A poor day for the whole market is not held against each of its parts.
            safe[1:] *= np.clip(actual[0] / safe[0], 0.5, 1)
        own = np.maximum(self._excess, 0) / np.maximum(self._scale, 1e-300)
        evidence = self.symptom.evidence(Totals(safe, actual, spread + own, detail))
        evidence = np.where(
            self.symptom.is_beyond_limit(actual / safe), evidence, np.minimum(evidence, 0)
        )
        totals = Totals(expected, actual, spread, detail)
        return _Day(day, figures, shared_variance, totals, np.where(judged, evidence, 0))

    def _best_explanations(self) -> list[Break]:
        """The groups that pass the threshold and share no pair with one that explains more."""
        newest_first = list(reversed(self._recent))
        today = newest_first[0]
        sums = np.cumsum([past.evidence for past in newest_first], axis=0)
        n_tested = np.count_nonzero(today.totals.expected >= 1)
        threshold = max(np.log(n_tested + 1) + _MARGIN, _LOWEST_THRESHOLD)
        groups = np.flatnonzero((sums.max(axis=0) > threshold) & (today.evidence > 0))
        if not len(groups):
            return []
        age = sums[:, groups].argmax(axis=0)
        within = np.arange(len(newest_first))[:, None] <= age
        expected = (within * [past.totals.expected[groups] for past in newest_first]).sum(axis=0)
        actual = (within * [past.totals.actual[groups] for past in newest_first]).sum(axis=0)
        deviance = expected - actual + actual * np.log(np.maximum(actual, 1e-300) / expected)
        scopes = self._scope_of_group[groups]
        is_broad = scopes != SCOPES.index("pair")
        # What has never worked is not broken, only poor, and the pooled rate must learn that.
        before = self._all_actual[groups] - actual
        matters = np.minimum(expected, before) >= self.symptom.least_expected
        ranked = np.argsort(_BROAD_PENALTY * is_broad - deviance, kind="stable")
        found, is_claimed = [], np.zeros(self._n_pairs, bool)
        for best in ranked[matters[ranked]]:
            pairs = np.flatnonzero(self._groups[scopes[best]] == groups[best])
            if not is_claimed[pairs].any():
                since = newest_first[age[best]].day
                totals = float(expected[best]), float(actual[best])
                found.append(
                    Break(SCOPES[scopes[best]], pairs, since, today.day, today.day, *totals)
                )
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
        totals = past.totals
        scale = np.square(totals.expected)
        poisson = totals.expected if self.symptom.is_loss else 0
        # A rise to ten times the forecast says nothing about how often a group falls to zero.
        miss = np.minimum(np.square(totals.actual - totals.expected) - poisson, scale)
        self._excess = _RECORD_MEMORY * self._excess + miss - totals.spread * scale
        self._scale = _RECORD_MEMORY * self._scale + scale
