"""Fitting the variogram models, and choosing between them on held-out hosts."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.fit import fit_variogram, pure_noise
from pricing_assets.algorithms.geostat.model import Variogram
from pricing_assets.algorithms.geostat.variogram import SampleVariogram
from pricing_assets.algorithms.normal import Z_80
from pricing_assets.listings.geography.located import RoomLevels, points_of
from pricing_assets.listings.price_map.estimating import estimate
from pricing_assets.listings.price_map.plots import predicted_against_actual, variogram_plot
from pricing_assets.listings.price_map.settings import FitSettings
from pricing_assets.listings.price_map.surface import Surface, mapped_listings
from pricing_assets.listings.price_map.tables import SAMPLE_VARIOGRAM, VARIOGRAM_FIT
from pricing_assets.pipeline.step import Run

_SCORES = ["held_out_rmse", "baseline_rmse", "coverage_pct"]
_LEAST_HELD_OUT = 5
_SMALL_CITY = 300
_MOST_PAIRED_TO_VALIDATE = 10_000  # beyond it pairs are sampled, which is plenty to choose a model


def write_variogram_fit(run: Run, settings: FitSettings) -> None:
    listings, _ = mapped_listings(run.tables, settings)
    stored = run.tables.read(
        SAMPLE_VARIOGRAM, ["distance_m", "semivariance", "n_pairs", "sampling_error"]
    )
    sample = SampleVariogram(np.arange(len(stored)), *(stored[name].to_numpy() for name in stored))
    fits = _fit_models(listings, sample, settings)
    held_out, training = listings[listings["is_held_out"]], listings[~listings["is_held_out"]]
    plots = []
    if len(held_out) >= _LEAST_HELD_OUT and len(training) >= settings.variogram_least_listings:
        scores, predictions = _validate(training, held_out, settings)
        best = int(scores["held_out_rmse"].round(9).argmin())
        plots.append(predicted_against_actual(held_out, predictions[best], settings.currency))
        run.report(VARIOGRAM_FIT, figures={name: scores[name][best] for name in _SCORES})
    else:
        scores, best = pd.DataFrame(columns=_SCORES, dtype=float), 0
        run.report(VARIOGRAM_FIT, note="Too few listings to hold hosts out; the fit is untested.")
    table = pd.DataFrame(map(asdict, fits)).join(scores)
    table["is_selected"] = table.index == best
    table["n_held_out"] = 0 if scores.empty else len(held_out)
    run.tables.write(VARIOGRAM_FIT, table)
    if len(sample.bin):
        plots.insert(0, variogram_plot(sample, fits, fits[best]))
    run.report(VARIOGRAM_FIT, plots=plots)
    if fits[best].partial_sill == 0:
        run.report(VARIOGRAM_FIT, note="The listings show no pattern by location.")


def _fit_models(
    listings: pd.DataFrame, sample: SampleVariogram, settings: FitSettings
) -> list[Variogram]:
    levels = RoomLevels.of(listings)
    residuals = levels.residuals(listings)
    variance = np.sum(residuals**2) / max(1, len(listings) - len(levels.by_type))
    fits = []
    for model in dict.fromkeys(settings.variogram_models):
        fit = noise = pure_noise(model, variance)
        if len(listings) >= settings.variogram_least_listings and len(sample.bin):
            fit = fit_variogram(sample, model, settings.variogram_least_nugget_share)
            if len(listings) < _SMALL_CITY and not _beats(fit, noise, listings, settings):
                fit = noise
        fits.append(fit)
    return fits


def _beats(fit: Variogram, noise: Variogram, listings: pd.DataFrame, settings: FitSettings) -> bool:
    """Whether a fit predicts each host from the others better, by more than a standard error.

    A small city's variogram is rough enough to show a pattern where there is none.
    """
    surface = Surface(listings, settings)
    residuals = surface.levels.residuals(listings)
    with_fit, with_noise = (
        (residuals - surface.at(points_of(listings), each, listings["host"]).prediction) ** 2
        for each in (fit, noise)
    )
    gains = with_noise - with_fit
    return bool(gains.mean() > gains.std() / np.sqrt(len(gains)))


def _validate(
    training: pd.DataFrame, held_out: pd.DataFrame, settings: FitSettings
) -> tuple[pd.DataFrame, list[Floats]]:
    """Each model's scores and predicted log prices. Nothing is learned from the held-out rows."""
    surface = Surface(training, settings)
    baseline = _rmse(RoomLevels.of(training).residuals(held_out))
    scores, predictions = [], []
    most = min(settings.variogram_max_listings, _MOST_PAIRED_TO_VALIDATE)
    _, sample = estimate(training, settings.model_copy(update={"variogram_max_listings": most}))
    for variogram in _fit_models(training, sample, settings):
        local, variance = surface.at(points_of(held_out), variogram)
        errors = surface.levels.residuals(held_out) - local
        is_covered = np.abs(errors) <= Z_80 * np.sqrt(variance)
        scores.append((_rmse(errors), baseline, 100 * is_covered.mean()))
        predictions.append(surface.levels.at(held_out) + local)
    return pd.DataFrame(scores, columns=_SCORES), predictions


def _rmse(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))
