import io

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

    stamp(stamped := figure(), "nyc")
    expected, before = png(stamped), set(psutil.Process().children())
    monkeypatch.setenv("PRICING_THREADS", "2")
    with painter() as paint:
        [child] = set(psutil.Process().children()) - before
        if fate == "is killed":
            child.kill()
        elif fate == "lives":
            monkeypatch.setattr("pricing_assets.pipeline.charts.png", None)
        image = paint(pack(figure(), "nyc"))
        assert image() == expected
    assert not child.is_running()
