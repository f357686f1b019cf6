import io

from matplotlib.image import imread

from pricing_assets.pipeline.charts import footer, new_figure, png, stamp


def test_a_tall_figure_is_scaled_to_fit_with_its_footer():
    figure, _ = new_figure("Tall", size=(9, 12))
    stamp(figure, footer("nyc", "2030-01-02", "USD"))
    image = imread(io.BytesIO(png(figure, max_height=680)))
    assert 678 <= len(image) <= 680
    assert figure.texts[-1].get_text() == "nyc  ·  data to 2030-01-02  ·  amounts in USD"
    assert image[-12:, :200, :3].min() < 0.7  # the footer's ink
