import pytest

from pricing_assets_tests.conversion.markets import run, small_market


@pytest.fixture(scope="session")
def ordinary(tmp_path_factory):
    """A run on `small_market()`, for tests that only read."""
    metrics, hotels, _ = small_market()
    return run(tmp_path_factory.mktemp("market"), metrics, hotels, booking_value=45)
