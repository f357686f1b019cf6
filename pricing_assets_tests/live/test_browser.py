import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from pricing_assets.cli.up import FIRST_PAGE
from pricing_assets_tests.live.server import eventually, serving
from pricing_assets_tests.product import CITY, query

pytestmark = pytest.mark.slow

BUILT = "SELECT step, run_id FROM meta.builds WHERE partition_column = 'city'"


def test_open_the_lineage_materialize_an_asset_and_see_its_plot(home):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    before = set(query(home, BUILT))
    with serving(home) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1600, "height": 1100})
        expect.set_options(timeout=60_000)

        page.goto(f"{server.url}{FIRST_PAGE}")
        expect(page.get_by_text("price_recommendations").first).to_be_visible()
        page.get_by_text("Search", exact=True).click()
        page.keyboard.type("price map")
        expect(page.get_by_text("listings/core/price_map")).to_have_count(2)  # listed, and found

        page.goto(f"{server.url}/assets/kriging_grid?view=lineage")
        expect(page.get_by_text("variogram_fit").first).to_be_visible()

        page.goto(f"{server.url}/assets/kriging_grid")
        page.get_by_role("button", name="Materialize").click()
        page.get_by_role("dialog").get_by_text("Select a partition").click()
        page.get_by_role("menuitem").filter(has_text=CITY).click()
        page.keyboard.press("Tab")
        page.get_by_role("button", name="Launch 1 run").click()
        rebuilt = eventually(lambda: set(query(home, BUILT)) - before)
        assert [step for step, _ in rebuilt] == ["map_prices"]

        page.goto(f"{server.url}/assets/kriging_grid")
        page.get_by_text("Show Markdown").first.click()
        assert page.get_by_alt_text("plot").first.evaluate("image => image.naturalWidth") > 500
