"""The upload files of a market with several sources."""

import pandas as pd
import pytest

from pricing_assets.conversion.bids.tables import BID_CHANGES, BID_PLAN
from pricing_assets.conversion.bids.upload import upload_rows
from pricing_assets.conversion.labels.steps import market_labels
from pricing_assets.conversion.raw.steps import STEPS
from pricing_assets.errors import UserError
from pricing_assets.warehouse.published import reading
from pricing_assets_tests.inputs.samples import save
from pricing_assets_tests.support import build

GOOGLE = "Day,Campaign,Ad group,Max. CPC,Clicks,Conversions\n"
AMAZON = "Date,Campaign Name,Ad Group Name,Bid,Clicks,Orders\n"
REFUNDS = "date,hotel_id,advertiser_id,clicks,bookings\n2025-03-05,Brand,a,0,-1\n"
PLAN = pd.DataFrame({"hotel_id": ["Brand", "Hats", "Shoes"], "bid": [0.5, 0.6, 0.7]}).assign(
    advertiser_id="a",
    status="active",
    reason="",
    forecast_date=pd.Timestamp(2025, 3, 6),
    expected_clickouts=1,
    expected_bookings=1,
)


def planned(root, second_header):
    """Both sources have the campaign Brand."""
    for name, text in {
        "one": GOOGLE + "2025-03-05,Brand,a,0.4,50,5\n2025-03-05,Shoes,a,0.4,9,1\n",
        "two": second_header + "2025-03-05,Brand,a,0.4,21,2\n2025-03-04,Hats,a,0.4,7,1\n",
        "refunds": REFUNDS,
    }.items():
        save(root / "market" / "sources" / name / "export.csv", text)
    given = {BID_PLAN: PLAN, BID_CHANGES: pd.DataFrame(columns=BID_CHANGES.names)}
    result = build([*STEPS, market_labels], root / "home", folder=root / "market", given=given)
    return reading(result.home, result.partition, result.tables)


def lines(tables, source=None):
    return upload_rows(tables, source).to_csv(index=False).splitlines()


def test_each_platform_gets_its_own_pairs_under_its_own_headers(tmp_path):
    with planned(tmp_path, AMAZON) as tables:
        assert lines(tables, "one") == [
            "Campaign,Ad group,Max. CPC,Status",
            "Brand,a,0.50,",
            "Shoes,a,0.70,",
        ]
        assert lines(tables, "two") == [
            "Campaign Name,Ad Group Name,Bid,Status",
            "Brand,a,0.50,",
            "Hats,a,0.60,",
        ]
        for source in (None, "three"):
            with pytest.raises(UserError, match=r"(Add|Give) --source one or --source two\.$"):
                upload_rows(tables, source)


def test_sources_with_the_same_headers_share_a_file(tmp_path):
    with planned(tmp_path, GOOGLE) as tables:
        assert lines(tables)[1:] == ["Brand,a,0.50,", "Hats,a,0.60,", "Shoes,a,0.70,"]
