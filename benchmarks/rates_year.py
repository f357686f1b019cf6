"""A simulated manager uploads the rates every week for a year: `python -m benchmarks.rates_year`.

Her base prices start up to 30% off. Each quarter a new download shows the prices that she then
asks, so the advice feeds on itself. The same guests also meet a flat price, and the market's
factors alone. Exits non-zero if the rates earn less than either, spiral or oscillate.
"""

import argparse
import copy
import sys
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.guests import FIRST_DAY, N_DAYS, PAST_DAYS, YEAR_DAYS, Guests
from pricing_assets.listings.bookings.steps import match_reservations
from pricing_assets.listings.nights.rates import open_rates
from pricing_assets.listings.raw.steps import load_listings
from pricing_assets.listings.simulation.city import write_download
from pricing_assets.listings.simulation.stays import SNAPSHOT_DATE, season_effect
from pricing_assets.pipeline.standalone import build
from pricing_assets.subjects import LISTINGS

N_LISTINGS, N_UNITS, HOST, MINIMUM_NIGHTS = 600, 80, 1, 2
_NO_PART_IN_RATES = ("bin_prices", "fit_forest", "score_listing_models", "summarise_neighbourhoods")
ALL_STEPS = [step for step in LISTINGS.steps if step.name not in _NO_PART_IN_RATES]


def steps_after_reservations():
    """What a run would rebuild for a new export."""
    stale = [match_reservations]
    for step in ALL_STEPS:
        if set(stale) & set(LISTINGS.upstream(step)):
            stale.append(step)
    return [load_listings, *stale]


def write_export(folder, guests, ids, since, today):
    stays = guests.stays(today)
    stays = stays[(stays["booked"] > since) | (stays["gone"] > since)]
    days = {"booked_on": "booked", "cancelled_on": "gone"} | {
        n: n for n in ("check_in", "check_out")
    }
    rows = {
        name: pd.Timestamp(FIRST_DAY) + pd.to_timedelta(stays[n], "D") for name, n in days.items()
    }
    pd.DataFrame(rows).assign(
        reservation_id=stays.index + 10**8,
        listing_id=ids[stays["unit"]],
        status=np.where(stays["gone"].isna(), "confirmed", "cancelled"),
        revenue=stays["revenue"].round(2),
    ).to_csv(folder / f"reservations-{FIRST_DAY + timedelta(today)}.csv", index=False)


def write_snapshot(folder, listings, own, asked, days):
    """Other hosts follow a fifth of the season, and are reviewed as before."""
    day = SNAPSHOT_DATE + timedelta(days)
    before, now = (season_effect(pd.date_range(d, periods=28)).mean() for d in (SNAPSHOT_DATE, day))
    later = listings.assign(
        price=(listings["price"] * np.exp(0.2 * (now - before))).round(),
        last_review=pd.to_datetime(listings["last_review"]) + timedelta(days),
    )
    later.loc[own, "price"] = asked.round()
    later.to_csv(folder / f"simulated-{day}.csv", index=False)


def upload(tables, today, ids, prices, stays):
    rows = {str(listing_id): row for row, listing_id in enumerate(ids)}
    for rate in open_rates(tables, str(HOST), FIRST_DAY + timedelta(today)).rows.to_pylist():
        first, last = ((rate[name] - FIRST_DAY).days for name in ("first_date", "last_date"))
        at = rows[rate["listing_id"]], slice(first, last + 1)
        prices[at], stays[at] = rate["price"], rate["minimum_nights"]


def follow(root, steepness, seed, days_between_downloads):
    """What each way of pricing earned, and each unit's level of price by week, over its worth."""
    folder, random = root / "files", np.random.default_rng(seed)
    write_download(folder, N_LISTINGS, seed)
    listings = pd.read_csv(folder / f"simulated-{SNAPSHOT_DATE}.csv")
    is_usual = "minimum_nights <= 3 and 60 < price < 500 and availability_365 > 100"
    own = listings.query(is_usual).index[:N_UNITS]
    listings.loc[own, ["host_id", "minimum_nights"]] = HOST, MINIMUM_NIGHTS
    ids, worth = (listings.loc[own, name].to_numpy() for name in ("id", "price"))
    base = (worth * random.permutation(np.linspace(0.7, 1.3, N_UNITS))).round()
    flat, usual_stays = np.tile(base[:, None], N_DAYS), np.full((N_UNITS, N_DAYS), MINIMUM_NIGHTS)
    guests = Guests(worth, steepness, seed)
    guests.book(-N_DAYS, PAST_DAYS, flat, usual_stays)
    at_flat, at_market = copy.deepcopy(guests), copy.deepcopy(guests)

    prices, stays, levels, since = flat.copy(), usual_stays.copy(), [], -N_DAYS
    for days in range(0, YEAR_DAYS, 7):
        today, is_download = PAST_DAYS + days, days % days_between_downloads == 0
        write_export(folder, guests, ids, since, today)
        if is_download:
            write_snapshot(folder, listings, own, prices[:, today : today + 28].mean(axis=1), days)
        steps = ALL_STEPS if is_download else steps_after_reservations()
        with build(steps, root, folder=folder).reader() as tables:
            upload(tables, today, ids, prices, stays)
            if days == 0:
                by_date, by_lead = market_factors(tables, ids)
        market = flat * by_date * by_lead[:, (np.arange(N_DAYS) - today).clip(0, 364)]
        levels.append(np.log(prices / market * flat / worth[:, None])[:, today + 7 : today + 91])
        guests.book(today + 1, today + 7, prices, stays)
        at_market.book(today + 1, today + 7, market, usual_stays)
        at_flat.book(today + 1, today + 7, flat, usual_stays)
        since = today
    earned = {"rates": guests.earned(), "flat": at_flat.earned(), "market": at_market.earned()}
    return earned, np.median(levels, axis=2), np.log(base / worth)


def market_factors(tables, ids):
    nights = tables.frame(
        "SELECT season_factor * weekday_factor * event_factor, lead_time_factor "
        "FROM nightly_prices WHERE listing_id IN (SELECT unnest($ids)) "
        "ORDER BY listing_id, date",
        ids=list(map(str, ids)),
    )
    by_date, by_lead = nights.to_numpy().T.reshape(2, len(ids), 365)
    return by_date[:, (np.arange(N_DAYS) - PAST_DAYS) % 364], by_lead


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--elasticity", type=float, nargs="+", default=[0.75, 1.5, 4])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--download-days", type=int, default=91, help="364 for only the first")
    options, is_met = parser.parse_args(), True
    for elasticity in options.elasticity:
        with TemporaryDirectory() as folder:
            earned, levels, start = follow(
                Path(folder), 2 * elasticity, options.seed, options.download_days
            )
        moves = np.diff(levels, axis=0)
        swing = np.corrcoef(moves[1:].ravel(), moves[:-1].ravel())[0, 1]
        low, high = np.exp(levels.min()), np.exp(levels.max())
        over_flat, over_market = (earned["rates"] / earned[way] - 1 for way in ("flat", "market"))
        by_quarter = [start, *levels[12::13]]
        print(
            f"elasticity {elasticity}: {over_flat:+.1%} on a flat price, {over_market:+.1%} on the "
            f"market's factors\n  price over worth by quarter: mean "
            f"{' '.join(f'{np.exp(each.mean()):.2f}' for each in by_quarter)}, spread "
            f"{' '.join(f'{each.std():.2f}' for each in by_quarter)};"
            f" always {low:.2f} to {high:.2f}"
            f"\n  weekly move {np.abs(moves).mean():.1%}, correlated {swing:+.2f} with the next"
        )
        is_met &= min(over_flat, over_market) > 0 and 0.5 < low < high < 2 and swing > -0.5
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
