import pytest

from pricing_assets_tests.listings.bookings.host import Host


@pytest.fixture
def host(tmp_path):
    return Host(tmp_path)
