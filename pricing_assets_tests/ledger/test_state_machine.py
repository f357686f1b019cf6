"""Any sequence of saves, overwrites, renames, cuts, deletions and forgets, against a model."""

import random
import re
from dataclasses import dataclass

import pytest

from pricing_assets.conversion.raw.steps import load_metrics
from pricing_assets.listings.raw.steps import load_listings
from pricing_assets_tests.inputs.samples import METRICS, save
from pricing_assets_tests.support import build

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 25))]
NAMES = ["metrics", "metrics (1)", "metrics-9", "metrics-10", "metrics-fix", "metrics-old"]
"""In natural order."""


@dataclass(eq=False)
class Version:
    name: str
    rows: dict
    batch: int
    file: object
    series: str
    is_copy: bool = False


def expected(versions, is_summed, replace_days):
    """The rules. Returns the figure of each day and hotel, given the versions in arrival order."""
    figures, by_file, by_series, new_days, last_batch = {}, {}, {}, {}, {}
    for version in (v for v in versions if not v.is_copy):
        part = version.series if is_summed else ""
        for key, figure in version.rows.items():
            if (before := by_file.get((version.file, key))) != figure:
                if figure != (before or by_series.get((version.series, key))):
                    figures[part, key] = figure
                by_file[version.file, key] = by_series[version.series, key] = figure
        for day in {day for day, _ in version.rows}:
            if replace_days and is_new_day(version, day, new_days):
                last_batch[part, day] = version.batch
    totals = {}
    for (part, key), figure in figures.items():
        named_by = [v for v in versions if key in v.rows and not v.is_copy]
        batches = {v.batch for v in named_by if part in ("", v.series)}
        if not replace_days or last_batch[part, key[0]] in batches:
            totals[key] = totals.get(key, 0) + figure
    return totals


def is_new_day(version, day, seen):
    """A whole day is new by the rule of a single figure."""
    rows = {key: figure for key, figure in version.rows.items() if key[0] == day}
    own = seen.get((version.file, day))
    if own == rows:
        return False
    is_repeat = own is None and seen.get((version.series, day)) == (rows, True)
    seen[version.file, day], seen[version.series, day] = rows, (rows, own is None)
    return not is_repeat


class Folder:
    """What a user does to the files, and the versions that the ledger should then have."""

    def __init__(self, path, write):
        self.path, self.write = path, write
        self.files, self.versions, self.held, self.batch = {}, [], {}, 0

    def file(self, name):
        return self.path / f"{name}.csv"

    def save(self, name, rows):
        """Saves of one turn must come in natural order."""
        self.write(self.file(name), rows)
        was, self.files[name] = self.files.get(name), rows
        if was == rows or (name in self.held and self.held[name].rows == rows):
            return
        earlier = [version for version in self.versions if version.name == name]
        file, series = object(), re.sub("[^a-z]", "", name)
        if earlier:
            file, series = earlier[-1].file, earlier[-1].series
        self.held[name] = Version(name, rows, self.batch, file, series)
        self.versions.append(self.held[name])

    def rename(self, name, to):
        self.file(name).rename(self.file(to))
        self.files[to] = self.files.pop(name)
        if name in self.held and self.held[name].rows == self.files[to]:
            self.held[to] = self.held.pop(name)
            self.held[to].name = to

    def delete(self, name):
        self.file(name).unlink()
        del self.files[name]

    def forget(self, version):
        own = [v for v in self.versions if v.name == version.name]
        self.versions.remove(version)
        if self.held.get(version.name) is version:
            del self.held[version.name]
            if len(own) > 1:
                self.held[version.name] = own[-2]

    def can_forget(self):
        """The newest version of each name, unless the folder has something else there."""
        newest = {version.name: version for version in self.versions}
        return [v for name, v in newest.items() if self.files.get(name, v.rows) == v.rows]

    def unused(self, names):
        return [n for n in names if n not in self.files and all(v.name != n for v in self.versions)]


def write_metrics(path, rows):
    lines = [[f"2023-08-0{day}", hotel, 1, n, 0] for (day, hotel), n in sorted(rows.items())]
    save(path, [METRICS[0], *lines])


def random_rows(rng):
    first = rng.randint(1, 4)
    days = range(first, first + rng.randint(1, 3))
    rows = {(day, h): rng.randint(1, 2) for day in days for h in "xy" if rng.random() < 0.8}
    return rows or random_rows(rng)


def act(rng, folder):
    """Returns the names to forget."""
    action = rng.choice(["save", "save", "top up", "cut", "copy", "rename", "delete", "forget"])
    name = rng.choice(sorted(folder.files)) if folder.files else None
    if action == "forget" and len(folder.versions) > 1 and folder.can_forget():
        version = rng.choice(folder.can_forget())
        folder.forget(version)
        return [f"{version.name}.csv"]
    if name and action == "top up":
        folder.save(name, random_rows(rng) | folder.files[name] | {(7, "x"): rng.randint(1, 9)})
    elif name and action == "cut":
        folder.save(name, dict(sorted(folder.files[name].items())[: rng.randint(1, 3)]))
    elif name and action == "copy":
        folder.save(rng.choice(NAMES), folder.files[name])
    elif name and action == "rename" and folder.unused(NAMES):
        folder.rename(name, rng.choice(folder.unused(NAMES)))
    elif name and action == "delete":
        folder.delete(name)
    else:
        # Files that arrive together differ in their days, or they might be refused as ambiguous.
        for at, chosen in enumerate(sorted(rng.sample(NAMES, rng.randint(1, 2)), key=NAMES.index)):
            folder.save(chosen, random_rows(rng) | {(8 + at, "x"): 1})
    return []


@pytest.mark.parametrize("seed", SEEDS)
def test_metrics_follow_the_rules(tmp_path, seed):
    rng, folder = random.Random(seed), Folder(tmp_path / "market", write_metrics)
    for folder.batch in range(14):
        forgotten = act(rng, folder)
        overlapping, replace_days = rng.choice([None, None, "sum"]), rng.random() < 0.25
        result = build(
            [load_metrics],
            tmp_path / "home",
            folder=folder.path,
            forgotten=forgotten,
            forced=rng.random() < 0.2,
            decimal_mark=rng.choice([None, None, "."]),
            overlapping_files=overlapping,
            replace_days=replace_days,
        )

        for at, version in enumerate(folder.versions):
            earlier = folder.versions[:at]
            is_first = all(v.file is not version.file for v in earlier)
            version.is_copy = is_first and any(v.rows == version.rows for v in earlier)
        with result.reader() as tables:
            found = tables.rows("SELECT day(date), hotel_id, n_clickouts FROM raw_metrics")
            names = tables.rows("SELECT source_file FROM metric_deliveries ORDER BY arrival")
            n_rows = tables.value("SELECT sum(n_rows) FROM metric_days")
            n_orphans = tables.value(
                "SELECT count(*) FROM metric_entries ANTI JOIN metric_pages USING (date, page)"
            )
        assert names == [(f"{version.name}.csv",) for version in folder.versions]
        wanted = expected(folder.versions, overlapping == "sum", replace_days)
        assert {(day, hotel): n for day, hotel, n in found} == wanted
        assert (n_rows, n_orphans) == (len(found), 0)


def write_listings(path, rows):
    header = ["id", "latitude", "longitude", "room_type", "price", "last_scraped"]
    scraped = f"2024-0{rows['month']}-01"
    save(path, [header, *([n, 41.4, 2.1, "Private room", rows["price"], scraped] for n in "123")])


@pytest.mark.parametrize("seed", SEEDS)
def test_each_date_has_the_snapshot_that_arrived_last(tmp_path, seed):
    rng, folder = random.Random(seed), Folder(tmp_path / "city", write_listings)
    for turn in range(10):
        action, forgotten = rng.choice(["save", "save", "rename", "delete", "forget"]), []
        name = rng.choice(sorted(folder.files)) if folder.files else None
        if action == "forget" and len(folder.versions) > 1 and folder.can_forget():
            folder.forget(version := rng.choice(folder.can_forget()))
            forgotten = [f"{version.name}.csv"]
        elif name and action == "rename" and folder.unused("abcde"):
            folder.rename(name, rng.choice(folder.unused("abcde")))
        elif name and action == "delete":
            folder.delete(name)
        else:
            folder.save(rng.choice("abc"), {"month": rng.randint(1, 4), "price": 100 + turn})
        result = build(
            [load_listings],
            tmp_path / "home",
            folder=folder.path,
            forgotten=forgotten,
            forced=rng.random() < 0.2,
        )

        with result.reader() as tables:
            found = tables.rows(
                "SELECT DISTINCT month(snapshot_date), source_file, price FROM raw_listings"
            )
            n_stored = tables.value("SELECT count(*) FROM listing_entries")
        wanted = {v.rows["month"]: (f"{v.name}.csv", v.rows["price"]) for v in folder.versions}
        assert {month: (name, price) for month, name, price in found} == wanted
        assert n_stored == 3 * len(folder.versions)
