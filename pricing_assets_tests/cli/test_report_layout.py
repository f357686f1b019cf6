import shutil

import pytest
from playwright.sync_api import sync_playwright

from pricing_assets_tests.product import CITY, MARKET, pricing, query

pytestmark = pytest.mark.slow

CLIPPED = """() => [...document.querySelectorAll("th, td, img, .nights > *")]
    .filter(e => e.getBoundingClientRect().right > innerWidth
        || (e.parentNode.className == "nights" && e.scrollWidth > e.clientWidth + 1))
    .map(e => e.textContent)"""


@pytest.mark.parametrize("kind", ["city", "host", "market"])
def test_a_report_fits_a_phone_and_a_desktop(sample_home, tmp_path, kind):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    [(host,)] = query(sample_home, "SELECT mode(host_id) FROM price_recommendations")
    options = {
        "city": ["--city", CITY],
        "host": ["--city", CITY, "--host", host],
        "market": ["--market", MARKET],
    }
    pricing(sample_home, "report", *options[kind], "--out", tmp_path / "page.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        for width in (390, 1200):
            page = browser.new_page(viewport={"width": width, "height": 800})
            page.goto((tmp_path / "page.html").as_uri())
            assert page.evaluate(CLIPPED) == []
