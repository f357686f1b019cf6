"""Every setting has an effect: another value changes a table that users read, or a quote."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from importlib import import_module

import pandas as pd
import pytest

from pricing_assets.conversion.simulate import Scenario, write_market
from pricing_assets.errors import UserError
from pricing_assets.home import Home
from pricing_assets.inputs.files import input_files
from pricing_assets.listings.quoting.quote import quote_listings
from pricing_assets.listings.raw.tables import MODELLED_LISTINGS
from pricing_assets.listings.simulation.city import simulate_city, write_download
from pricing_assets.pipeline.charts import figure_of
from pricing_assets.pipeline.configuration import Automation
from pricing_assets.pipeline.step import Run
from pricing_assets.pipeline.update import run_step
from pricing_assets.subjects import CONVERSION, LISTINGS, SUBJECTS
from pricing_assets.warehouse.store import Warehouse
from pricing_assets_tests.inputs.samples import LISTINGS as SNAPSHOT
from pricing_assets_tests.inputs.samples import METRICS, as_text, save, with_column
from pricing_assets_tests.support import PARTITION, build


@dataclass(frozen=True)
class Case:
    value: object
    table: str
    """Where it shows. Never a stored model, which may only repeat its settings."""
    beside: dict = field(default_factory=dict)
    """Other settings that it needs, with and without it."""
    files: dict = field(default_factory=dict)
    """To load into an empty warehouse, in place of the simulated ones."""
    seen_by: Callable | None = None
    """What to compare in place of the table's rows, given the run of its step."""


def zipped(**members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, rows in members.items():
            archive.writestr(f"{name}.csv", as_text(rows))
    return content.getvalue()


def reading_cases(table, rows, header, day, number, text):
    """The settings that cities and markets share. The last four arguments name columns."""

    def file_with(column, cell, encoding="utf-8"):
        cells = [cell.format(n) for n in range(1, len(rows))]
        return {"file.csv": as_text(with_column(rows, column, cells)).encode(encoding)}

    renamed = [["mine" if name == header else name for name in rows[0]], *rows[1:]]
    return {
        "columns": Case({header: "mine"}, table, files={"file.csv": renamed}),
        "date_order": Case(
            "day-first", table, {"date_order": "month-first"}, file_with(day, "0{}/08/2023")
        ),
        "decimal_mark": Case(",", table, {"decimal_mark": "."}, file_with(number, "{}.250")),
        "encoding": Case("cp1250", table, files=file_with(text, "Plzeň {}", "cp1250")),
        "sheet": Case("b.csv", table, files={"file.zip": zipped(a=rows, b=rows[:-1])}),
    }


def axis_labels(run):
    plots = [plot for report in run.reports.values() for plot in report.plots]
    return [axes.get_xlabel() for plot in plots for axes in figure_of(plot).axes]


def quotes(run):
    """For a place in town that says little of itself, and for one 5 km beyond the last listing."""
    known = ["listing_id", "latitude", "longitude", "room_type"]
    listed = run.tables.frame("FROM cleaned_listings ORDER BY latitude DESC LIMIT 2")[known]
    blank = run.tables.read(MODELLED_LISTINGS)[:0].drop(columns=known).reindex(listed.index)
    places = listed.join(blank).assign(latitude=listed["latitude"] + [0.045, 0])
    return quote_listings(run.tables, places).prices.to_csv()


UNTUNED = {"outlier_neighbours_tried": []}
STRICT = UNTUNED | {"outlier_distance_mads": 1}
CITY = reading_cases("raw_listings", SNAPSHOT, "price", "last_review", "price", "name") | {
    "trusted_files": Case(
        ["2058-01-01.csv"],
        "listing_files",
        files={"2024-04-01.csv": SNAPSHOT, "2058-01-01.csv": SNAPSHOT[:-1]},
    ),
    "currency": Case("EUR", "price_bins", seen_by=axis_labels),
    "outlier_neighbours": Case(3, "outlier_limits", UNTUNED),
    "outlier_neighbours_tried": Case([3], "outlier_tuning"),
    "outlier_tuning_margin": Case(
        0,
        "outlier_limits",
        {"outlier_neighbours": 1, "outlier_distance_mads": 0.5, "outlier_isolation_ratio": 0},
    ),
    "outlier_distance_mads": Case(1, "listing_outliers", UNTUNED),
    "outlier_least_distance_m": Case(50_000, "listing_outliers", STRICT),
    "outlier_isolation_ratio": Case(0, "listing_outliers", STRICT),
    "outlier_far_away_m": Case(1_000, "listing_outliers", STRICT),
    "outlier_price_mads": Case(2, "listing_outliers"),
    "outlier_least_listings": Case(10_000, "outlier_limits"),
    "outlier_assumed_mad_share": Case(0.1, "outlier_limits"),
    "outlier_placeholder_ratio": Case(2, "listing_outliers"),
    "map_let_type": Case("monthly", "kriging_grid"),
    "kriging_site_m": Case(20_000, "sample_variogram"),
    "variogram_bins": Case(8, "sample_variogram"),
    "variogram_cutoff_m": Case(3_000, "sample_variogram"),
    "variogram_max_listings": Case(100, "sample_variogram"),
    "variogram_seed": Case(1, "sample_variogram", {"variogram_max_listings": 100}),
    "kriging_neighbours": Case(4, "kriging_grid"),
    "variogram_models": Case(["spherical"], "variogram_fit"),
    "variogram_least_nugget_share": Case(0.95, "variogram_fit"),
    "variogram_least_listings": Case(10_000, "variogram_fit"),
    "map_room_type": Case("Private room", "kriging_grid"),
    "map_reach_m": Case(100, "kriging_grid"),
    "map_max_cells": Case(100, "kriging_grid"),
    "recommender_folds": Case(4, "price_estimates"),
    "recommender_learns_from_outliers": Case(False, "price_estimates"),
    "recommender_host_discount": Case(1, "price_estimates"),
    "recommender_robust_scale": Case(0.05, "price_estimates"),
    "recommender_ridge_penalty": Case(5, "price_estimates"),
    "recommender_trees": Case(2, "price_estimates"),
    "recommender_tree_depth": Case(1, "price_estimates"),
    "recommender_learning_rate": Case(0.5, "price_estimates"),
    "recommender_ridge_share": Case(0.5, "price_estimates"),
    "recommender_simple_below": Case(10_000, "price_estimates"),
    "recommender_neighbours": Case(4, "price_estimates"),
    "recommender_stand_ins": Case(5, "price_model", seen_by=quotes),
    "recommender_reach_m": Case(100, "price_model", seen_by=quotes),
    "bin_edges": Case([20, 100, 200, 2_000], "price_bins"),
    "bin_area": Case("Central", "price_bins"),
    "forest_trees": Case([3], "bin_predictions"),
    "forest_depths": Case([1], "bin_predictions"),
    "forest_folds": Case(2, "bin_predictions"),
    "forest_min_leaf": Case(2, "bin_predictions"),
    "forest_max_draws": Case(100, "bin_predictions"),
    "forest_host_discount": Case(1, "bin_predictions"),
    "forest_adjacent_credit": Case(1, "bin_predictions"),
    "forest_seed": Case(1, "bin_predictions"),
    "comparables_size_m": Case(0, "comparable_listings"),
    "comparables_let_length_m": Case(0, "comparable_listings"),
    "comparables_room_type_m": Case(0, "comparable_listings"),
    "comparables_count": Case(3, "comparable_listings"),
    "comparables_per_host": Case(5, "comparable_listings"),
    "comparables_pinned": Case({"100001": ["100200"]}, "comparable_listings"),
    "comparables_excluded": Case(["100200"], "comparable_listings"),
    "nightly_floor_pct": Case(100, "nightly_prices"),
    "nightly_ceiling_pct": Case(100, "nightly_prices"),
    "review_rate_pct": Case(90, "revenue_estimates"),
    "average_stay_nights": Case(6, "revenue_estimates"),
    "max_booked_nights": Case(30, "revenue_estimates"),
    "listings": Case({"100001": {"base_price": 777}}, "price_recommendations"),
    "pace_pct": Case(0, "nightly_prices"),
    "gap_nights": Case(0, "nightly_prices"),
    "gap_discount_pct": Case(50, "nightly_prices"),
    "same_listing_distance_m": Case(10, "neighbourhood_prices"),
}

WEEK = [METRICS[0], *([f"2023-08-0{d}", h, "3", 100 + d, 1] for d in range(1, 8) for h in "ab")]
MARKET = reading_cases("raw_metrics", METRICS, "n_clickouts", "ymd", "cost", "hotel_id") | {
    "trusted_files": Case(
        ["a.csv"], "raw_metrics", files={"a.csv": [*WEEK, ["2025-08-01", "a", "3", 9, 1]]}
    ),
    "overlapping_files": Case(
        "last",
        "raw_metrics",
        files={"a.csv": WEEK, "b.csv": with_column(WEEK, "n_clickouts", range(3, 17))},
    ),
    "replace_days": Case(True, "raw_metrics"),
    "currency": Case("EUR", "market_labels"),
    "as_of": Case(date(2023, 8, 10), "conversion_history"),
    "history_days": Case(5, "conversion_history"),
    "booking_lag_pct": Case([50, 75], "conversion_days"),
    "half_lives_days": Case([0.5], "lag_features"),
    "rate_drifts": Case([1], "lag_features"),
    "prior_effect_sd": Case(2, "lag_features"),
    "hurdle_trees": Case([1], "conversion_forecast"),
    "hurdle_learning_rates": Case([0.01], "conversion_forecast"),
    "hurdle_depths": Case([1], "conversion_forecast"),
    "hurdle_leaves": Case([2], "conversion_forecast"),
    "hurdle_penalty": Case(5_000, "conversion_forecast"),
    "hurdle_training_days": Case(3, "conversion_forecast"),
    "hurdle_tuning_days": Case(4, "hurdle_tuning"),
    "hurdle_rows_per_day": Case(100, "conversion_forecast"),
    "backtest_days": Case(3, "conversion_backtest"),
    "booking_threshold": Case(0.05, "conversion_forecast"),
    "booking_value": Case(45, "conversion_forecast"),
    "outcome_days": Case(28, "forecast_outcomes"),
    "margin_pct": Case(30, "bid_plan"),
    "daily_budget": Case(100, "bid_plan"),
    "monthly_budget": Case(1_000, "bid_plan"),
    "target_roas": Case(10, "bid_plan"),
    "bid_elasticity": Case(3, "bid_plan"),
    "max_bid_change_pct": Case(5, "bid_plan"),
    "min_bid": Case(0.5, "bid_plan"),
    "max_bid": Case(0.3, "bid_plan"),
    "bid_step": Case(0.1, "bid_plan"),
    "fixed_bids": Case([{"advertiser_id": n} for n in range(50)], "bid_plan"),
}
CASES = {LISTINGS.name: CITY, CONVERSION.name: MARKET}

# What the simulated city and market are built with, to be quick and to leave room for an effect.
USUAL = {
    LISTINGS.name: {
        "recommender_folds": 3,
        "recommender_trees": 20,
        "forest_trees": [10],
        "forest_depths": [5],
        "map_max_cells": 2_000,
    },
    CONVERSION.name: {"backtest_days": 2, "outcome_days": 1, "hurdle_penalty": 1},
}

AUTOMATION = {
    "cron": "defs.test_automation.test_dagster_judges_the_cron",
    "timezone": "defs.test_automation.test_dagster_judges_the_cron",
    "settle_seconds": "defs.test_automation.test_a_new_folder_runs_once_it_has_stopped_changing",
    "listings_overdue_days": "defs.test_automation.test_each_subject_is_overdue_after_its_own_days",
    "conversion_overdue_days": (
        "defs.test_automation.test_each_subject_is_overdue_after_its_own_days"
    ),
    "webhook_url": "defs.test_webhook.test_each_open_break_is_sent_once",
    "keep_runs_days": (
        "defs.test_automation.test_old_runs_go_but_not_those_that_describe_published_tables"
    ),
}


@pytest.mark.parametrize("subject", SUBJECTS, ids=lambda subject: subject.name)
def test_every_setting_has_a_case(subject):
    assert set(CASES[subject.name]) == subject.setting_names
    results = {table.name for table in subject.tables if not table.internal}
    assert all(case.seen_by or case.table in results for case in CASES[subject.name].values())


def test_every_automation_setting_has_a_test():
    assert set(AUTOMATION) == set(Automation.model_fields)
    for test in AUTOMATION.values():
        module, _, name = test.rpartition(".")
        assert hasattr(import_module(f"pricing_assets_tests.{module}"), name), test


def simulated_city(root):
    """Two snapshots, between which the listings have moved 50 m and grown dearer."""
    write_download(root / "files", n_listings=420)
    earlier = simulate_city(n_listings=420).drop(columns="last_scraped", errors="ignore")
    earlier = earlier.assign(latitude=earlier["latitude"] + 0.00045, price=earlier["price"] - 5)
    earlier.to_csv(root / "files" / "2022-09-10.csv", index=False)
    return build(LISTINGS.steps, root, folder=root / "files", **USUAL[LISTINGS.name])


def simulated_market(root):
    """Two exports, so that a forecast can be scored. The second lacks a row of the first."""
    write_market(root / "files", scenario=Scenario(n_hotels=40, n_days=20))
    metrics = pd.read_csv(root / "files" / "metrics.csv")
    for export in (metrics[metrics["ymd"] <= 20230818], metrics[1:]):
        export.to_csv(root / "files" / "metrics.csv", index=False)
        built = build(CONVERSION.steps, root, folder=root / "files", **USUAL[CONVERSION.name])
    return built


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    makers = {LISTINGS.name: simulated_city, CONVERSION.name: simulated_market}
    return cache(lambda name: makers[name](tmp_path_factory.mktemp(name)))


def outcome(subject, home, name, settings):
    """Rerun the steps that take a setting, and the writer of its table, and commit nothing."""
    case = CASES[subject.name][name]
    [table] = (table for table in subject.tables if table.name == case.table)
    writer = subject.writer(table)
    earlier = subject.steps[: subject.steps.index(writer)]
    files = input_files(home.root / "files", home.private / "files.json")
    warehouse = Warehouse(home, {subject.partition_column: subject.tables})
    with warehouse.draft(subject.partition(PARTITION.name), home.private / "scratch") as draft:
        draft.show(subject.tables)
        for step in [*(step for step in earlier if name in step.settings.model_fields), writer]:
            own = {n: settings[n] for n in step.settings.model_fields if n in settings}
            run_step(step, run := Run(draft, step.select(files)), step.settings(**own))
        return case.seen_by(run) if case.seen_by else draft.checksum(table)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("subject", "name"),
    [pytest.param(s, name, id=f"{s.name}-{name}") for s in SUBJECTS for name in CASES[s.name]],
)
def test_another_value_changes_the_result(subject, name, simulated, tmp_path):
    case = CASES[subject.name][name]
    if case.files:
        home, usual = Home(tmp_path), case.beside
        for file, content in case.files.items():
            save(tmp_path / "files" / file, content)
    else:
        home, usual = simulated(subject.name).home, USUAL[subject.name] | case.beside

    def without():
        try:
            return outcome(subject, home, name, usual)
        except UserError as refusal:  # some settings say how to read what is otherwise refused
            return str(refusal)

    before = without()
    assert outcome(subject, home, name, usual | {name: case.value}) != before
    assert without() == before, "the result changes by itself"
