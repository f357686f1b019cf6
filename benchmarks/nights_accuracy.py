"""Prices by night beside their peers, on the real downloads that have prices by night.

    python -m benchmarks.nights_accuracy [held-out] [hidden]

held-out: hosts with `host_id % 5 == 0` are taken out, `pricing run` gets the rest, and `pricing
quote` prices their nights. It is done again with the calendar's prices emptied.
hidden: the market's curve from availability and reviews, with coefficients that were fitted on
the other downloads. Exits non-zero if a target is missed.

Scored nights are, in the first 364, the open, priced nights of listings that have 90 or more of
them, at three or more prices, with a log sd under 1. Log prices are taken less the listing's mean.
"""

import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import xgboost as xgb

from benchmarks.data import shared_data
from benchmarks.nights_fit import DOWNLOADS, N_NIGHTS, fit_coefficients, read_download
from pricing_assets.algorithms import cores
from pricing_assets.listings.nights import inferred
from pricing_assets.listings.nights.calendars import Calendar, label_runs, runs_of
from pricing_assets.listings.nights.scoring import curve_r2

EVENTS = {
    "edinburgh/2020-10-21": ("2021-08-06", "2021-08-29"),
    "singapore/2023-09-23": ("2024-03-02", "2024-03-09"),
}
_PEER_NUMBERS = (
    *("latitude", "longitude", "accommodates", "bedrooms", "minimum_nights"),
    *("number_of_reviews", "calculated_host_listings_count"),
)


def calendar_cells(name: str) -> duckdb.DuckDBPyRelation:
    """The file as text, read without the product."""
    path = shared_data(f"downloads/{name}/calendar.csv.gz")
    return duckdb.read_csv(str(path), all_varchar=True, quotechar='"')


def asked_nights(name: str) -> pd.DataFrame:
    """The open, priced nights, with `deviation` on the scored ones."""
    return (
        calendar_cells(name)
        .query(
            "cells",
            f"""
        WITH nights AS (
            SELECT listing_id, date::DATE AS date, available,
                try_cast(regexp_replace(price, '[$,]', '', 'g') AS DOUBLE) AS price
            FROM cells
            QUALIFY date::DATE < min(date::DATE) OVER () + {N_NIGHTS}
        ),
        asked AS (FROM nights WHERE available = 't' AND price > 0),
        scored AS (
            SELECT listing_id, avg(ln(price)) AS level FROM asked GROUP BY listing_id
            HAVING count(*) >= 90 AND count(DISTINCT price) >= 3 AND stddev_pop(ln(price)) < 1
        )
        SELECT listing_id, date, price, ln(price) - level AS deviation
        FROM asked LEFT JOIN scored USING (listing_id) ORDER BY listing_id, date
        """,
        )
        .df()
    )


def score_held_out(name: str) -> dict[str, float]:
    folder = shared_data(f"downloads/{name}")
    listings = pd.read_csv(folder / "listings.csv.gz", dtype=str, keep_default_na=False)
    is_held_out = listings["host_id"].astype(int) % 5 == 0
    nights = asked_nights(name)
    is_new = nights["listing_id"].isin(listings["id"][is_held_out])
    known, new = nights[~is_new].dropna(), nights[is_new].reset_index(drop=True)

    def error_ratio(log_prices: pd.Series) -> float:
        errors = (new["deviation"] - log_prices.to_numpy()).dropna()
        errors -= errors.groupby(new["listing_id"]).transform("mean")
        return float(errors.std() / new["deviation"].std())

    scores = {
        "one_factor": error_ratio(
            new["date"].map(known.groupby("date")["deviation"].mean()).fillna(0)
        ),
        "xgboost": error_ratio(peer_deviations(listings, known, new)),
    }
    with tempfile.TemporaryDirectory() as root:
        home = Path(root)
        city = home / "listings" / "city"
        shutil.copytree(folder, city, copy_function=shutil.copyfile)
        listings[~is_held_out].to_csv(city / "listings.csv.gz", index=False)
        listings[is_held_out].to_csv(home / "new.csv", index=False)
        ids = ", ".join(f"'{listing}'" for listing in listings["id"][is_held_out])
        calendar = calendar_cells(name).filter(f"listing_id NOT IN ({ids})")
        for case, columns in (("", "*"), ("_hidden", "listing_id, date, available, NULL AS price")):
            calendar.project(columns).write_csv(str(city / "calendar.csv.gz"))
            quotes = new.merge(our_quotes(home, nights["date"]), "left", ["listing_id", "date"])
            assert quotes["recommended_price"].notna().all(), f"{name}: a night got no quote"
            is_covered = new["price"].between(quotes["price_low"], quotes["price_high"])
            scores[f"ours{case}"] = error_ratio(np.log(quotes["recommended_price"]))
            scores[f"coverage_pct{case}"] = 100 * is_covered.mean()
            if not case:
                spread = _pricing(home, "sql", "--csv", "SELECT night_spread FROM nightly_rules")
                scores["night_spread"] = float(spread.split()[-1])
    print(name, {key: round(float(value), 3) for key, value in scores.items()}, file=sys.stderr)
    return scores


def our_quotes(home: Path, dates: pd.Series) -> pd.DataFrame:
    _pricing(home, "run")
    nights = ("--from", f"{dates.min():%F}", "--to", f"{dates.max():%F}")
    answer = _pricing(
        home, "quote", "--city", "city", "--file", str(home / "new.csv"), "--csv", *nights
    )
    columns = ["listing_id", "date", "recommended_price", "price_low", "price_high"]
    return pd.read_csv(
        io.StringIO(answer), usecols=columns, dtype={"listing_id": str}, parse_dates=["date"]
    )


def peer_deviations(listings: pd.DataFrame, known: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    """XGBoost on the night, its weekday and the listing's plain columns."""
    traits = listings.filter(_PEER_NUMBERS).apply(pd.to_numeric, errors="coerce")
    traits = traits.assign(room=pd.factorize(listings["room_type"])[0]).set_axis(listings["id"])

    def features(nights: pd.DataFrame) -> pd.DataFrame:
        return traits.reindex(nights["listing_id"]).assign(
            night=(nights["date"] - known["date"].min()).dt.days.to_numpy(),
            weekday=nights["date"].dt.day_of_week.to_numpy(),
        )

    parameters = {"eta": 0.05, "max_depth": 6, "min_child_weight": 200, "max_bin": 366}
    data = xgb.DMatrix(features(known), known["deviation"])
    trees = xgb.train(parameters | {"nthread": cores.available()}, data, 150)
    return pd.Series(trees.predict(xgb.DMatrix(features(new))))


def score_hidden() -> pd.DataFrame:
    downloads = {name: read_download(name) for name in DOWNLOADS}
    curves = {
        name: asked_nights(name)
        .groupby("date")["deviation"]
        .mean()
        .reindex(d.calendar.dates)
        .to_numpy()
        for name, d in downloads.items()
    }
    models = {
        "ours": {name: download.signals for name, download in downloads.items()},
        "quick_model": {name: quick_signals(d.calendar) for name, d in downloads.items()},
        "weekend_only": {name: d.signals[["weekend"]] for name, d in downloads.items()},
    }
    scores = pd.DataFrame(index=list(DOWNLOADS))
    for name, download in downloads.items():
        others = [other for other in DOWNLOADS if other != name]
        for model, signals in models.items():
            fitted = fit_coefficients([signals[o] for o in others], [curves[o] for o in others])
            predicted = (signals[name] @ pd.Series(fitted)).to_numpy()
            scores.loc[name, model] = curve_r2(curves[name], predicted)
        shipped = inferred.infer_factors(download.signals).sum(axis=0)
        scores.loc[name, "ours_as_shipped"] = curve_r2(curves[name], shipped)
        if name in EVENTS:
            premium = download.signals["event"].set_axis(download.calendar.dates)
            scores.loc[name, "event_found_pct"] = 100 * (premium[slice(*EVENTS[name])] > 0).mean()
    return scores


def quick_signals(calendar: Calendar) -> pd.DataFrame:
    """The obvious model: the log-odds of short closed runs, detrended and split three ways."""
    rows, starts, stops = runs_of(calendar.is_closed)
    short = stops - starts <= 21
    closed = label_runs(calendar.is_open.shape, rows[short], starts[short], stops[short]) > 0
    odds = pd.Series(np.log((closed.sum(axis=0) + 1) / (calendar.is_open.sum(axis=0) + 1)))
    lead = np.log1p(np.arange(len(odds)))
    odds -= np.polyval(np.polyfit(lead, odds, 1), lead)
    season = odds.rolling(35, center=True, min_periods=1).median()
    weekday = (odds - season).groupby(calendar.dates.day_of_week).transform("median")
    weekend = np.isin(calendar.dates.day_of_week, (4, 5)).astype(float)
    spikes = odds - season - weekday
    return pd.DataFrame(
        {"season": season, "weekday": weekday, "spikes": spikes, "weekend": weekend, "lead": lead}
    )


def main(parts: list[str]) -> int:
    if set(parts) - {"held-out", "hidden"}:
        sys.exit(__doc__)
    met = {}
    if "held-out" in parts or not parts:
        scores = pd.DataFrame([score_held_out(name) for name in DOWNLOADS], DOWNLOADS)
        _show("Held-out hosts: RMSE as a share of a flat price's", scores)
        met["mean RMSE ratio at most 0.845"] = scores["ours"].mean() <= 0.845
        met["RMSE ratio under 1 in each"] = scores["ours"].max() < 1
    if "hidden" in parts or not parts:
        scores = score_hidden()
        _show("Prices hidden: R² of the market's curve", scores)
        met["mean R² at least 0.5"] = scores["ours"].mean() >= 0.5
        met["R² above 0 in each"] = scores["ours"].min() > 0
        met["the known events are found"] = scores["event_found_pct"].min() == 100
    for target, is_met in met.items():
        print(f"{'met   ' if is_met else 'MISSED'} {target}")
    return 0 if all(met.values()) else 1


def _show(title: str, scores: pd.DataFrame) -> None:
    table = pd.concat([scores, scores.mean().to_frame("mean").T])
    print(title, table.to_string(float_format="{:.3f}".format, na_rep=""), "", sep="\n", flush=True)


def _pricing(home: Path, *arguments: str) -> str:
    command = [sys.executable, "-m", "pricing_assets", *arguments, "--home", str(home)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"pricing {arguments[0]} failed:\n{done.stderr}")
    return done.stdout


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
