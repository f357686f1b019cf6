"""Plots are drawn after the commit, and fail nothing."""

import os

import pytest

from pricing_assets.algorithms import cores
from pricing_assets.pipeline.charts import new_figure
from pricing_assets.pipeline.drawing import data_url, drawing_executor
from pricing_assets.pipeline.step import Report


def figure():
    made, [axes] = new_figure("Prices in $ and $")
    axes.plot([1, 3, 2])
    axes.yaxis.set_major_formatter(lambda value, _: f"{value}%")
    return made


@pytest.fixture
def plots(monkeypatch):
    """What every toy table reports as its plots."""
    given = []
    monkeypatch.setattr("pricing_assets.pipeline.update.Report", lambda: Report(plots=given))
    return given


def test_a_plot_that_cannot_be_drawn_says_so_and_hides_no_other(shop, plots):
    plots += [lambda: 1 / 0, figure]
    assert shop.run(select=["summary"]).success
    fault, drawn = shop.shown("summary")["plots"].split("\n\n")
    assert "could not be drawn. ZeroDivisionError" in fault
    assert drawn.startswith("![plot](data:image/png;base64,iVBOR")


def test_the_plots_of_unchanged_rows_are_drawn_again_only_on_request(shop, plots):
    plots.append(figure)
    shop.run(select=["raw_numbers"])
    drawn, plots[:] = shop.shown("raw_numbers")["plots"], [lambda: 1 / 0]
    shop.drop("a", "05")
    assert [result.success for result in shop.refresh()] == [True]
    assert shop.shown("raw_numbers")["plots"] == drawn
    shop.run(select=["raw_numbers"])
    assert "ZeroDivision" in shop.shown("raw_numbers")["plots"]


def test_a_second_process_draws_the_same_image(monkeypatch):
    monkeypatch.setenv("PRICING_THREADS", "2")
    with drawing_executor() as executor:
        assert executor.submit(data_url, figure(), "a$_^b").result() == data_url(figure, "a$_^b")


@pytest.mark.parametrize(("runs", "is_own_process"), [(1, False), (2, True)])
def test_runs_that_fill_the_cores_start_no_process_to_draw(monkeypatch, runs, is_own_process):
    monkeypatch.setenv("PRICING_THREADS", "2")
    with cores.shared_between(lambda: runs), drawing_executor() as executor:
        assert (executor.submit(os.getpid).result() == os.getpid()) == is_own_process
