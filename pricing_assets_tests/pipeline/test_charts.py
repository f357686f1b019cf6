import io
import pickle
import threading
import time

import numpy as np
import psutil
import pytest
from matplotlib.image import imread

from pricing_assets.pipeline.charts import new_figure, png, stamp
from pricing_assets.pipeline.painter import pack, painter


def test_a_tall_figure_is_scaled_to_fit_with_its_footer():
    figure, _ = new_figure("Tall", size=(9, 12))
    stamp(figure, "nyc", "2030-01-02", "USD")
    image = imread(io.BytesIO(png(figure, max_height=680)))
    assert 678 <= len(image) <= 680
    assert figure.texts[-1].get_text() == "nyc  ·  data to 2030-01-02  ·  amounts in USD"
    assert image[-12:, :200, :3].min() < 0.7  # the footer's ink


@pytest.mark.parametrize("fate", ["lives", "is killed", "cannot be sent a lambda"])
def test_a_second_process_draws_the_same_image(monkeypatch, fate):
    def figure():
        made, [axes] = new_figure("Prices in $ and $")
        axes.plot([1, 3, 2])
        if "lambda" in fate:
            axes.yaxis.set_major_formatter(lambda value, _: f"{value}%")
        return made

    stamp(stamped := figure(), "a$_^b", None, "$")
    expected, before = png(stamped), set(psutil.Process().children())
    monkeypatch.setenv("PRICING_THREADS", "2")
    with painter() as paint:
        image = paint(pack(figure(), "a$_^b", None, "$"))
        [child] = set(psutil.Process().children()) - before
        if fate == "is killed":
            child.kill()
        elif fate == "lives":
            monkeypatch.setattr("pricing_assets.pipeline.charts.png", None)
        assert image() == expected
    assert not child.is_running()


def test_a_painter_that_is_stopped_and_continued_sends_whole_images(monkeypatch):
    """As by Ctrl-Z. That cuts a write short, and Python's unbuffered output drops the rest."""
    monkeypatch.setenv("PRICING_THREADS", "2")
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    large, before = np.random.default_rng(0).bytes(30_000_000), set(psutil.Process().children())
    with painter() as paint:
        received, image = [], paint(pickle.dumps(large))
        [child] = set(psutil.Process().children()) - before
        threading.Thread(target=lambda: received.append(image()), daemon=True).start()
        deadline = time.monotonic() + 60
        while not received and time.monotonic() < deadline:
            child.suspend()
            child.resume()
            time.sleep(0.001)
        assert received == [large]
