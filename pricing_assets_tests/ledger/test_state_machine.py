"""Any sequence of saves, overwrites, renames, deletions and forgets of a city's snapshots."""

import random
from dataclasses import dataclass

import pytest

from pricing_assets.listings.raw.steps import load_listings
from pricing_assets_tests.inputs.samples import save
from pricing_assets_tests.support import build

SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 25))]


@dataclass(eq=False)
class Version:
    name: str
    rows: dict


class Folder:
    """What a user does to the files, and the versions that the ledger should then have."""

    def __init__(self, path, write):
        self.path, self.write = path, write
        self.files, self.versions, self.held = {}, [], {}

    def file(self, name):
        return self.path / f"{name}.csv"

    def save(self, name, rows):
        self.write(self.file(name), rows)
        was, self.files[name] = self.files.get(name), rows
        if was == rows or (name in self.held and self.held[name].rows == rows):
            return
        self.held[name] = Version(name, rows)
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
