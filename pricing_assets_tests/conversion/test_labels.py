from pricing_assets.conversion.labels import MARKET_LABELS, Labels
from pricing_assets.conversion.labels.steps import market_labels
from pricing_assets.conversion.raw.steps import STEPS
from pricing_assets.pipeline.settings import Settings
from pricing_assets.pipeline.step import Run, step
from pricing_assets_tests.inputs.samples import save
from pricing_assets_tests.support import build

HEADER = "Day,Campaign ID,Campaign,Keyword,Match type,Max. CPC,Currency code,Clicks,Conversions\n"


def labels_of(root, **settings):
    found = []

    @step(reads=[MARKET_LABELS], writes=[])
    def read_labels(run: Run, settings: Settings) -> None:
        found.append(Labels.read(run.tables))

    build([*STEPS, market_labels, read_labels], root / "home", folder=root / "market", **settings)
    return found[0]


def test_a_market_is_named_as_its_exports_name_it(tmp_path):
    folder = tmp_path / "market"
    save(folder / "a.csv", f"{HEADER}2025-03-04,17,Brand,a|b,Exact,0.4,AUD,5,1\n")
    save(folder / "b.csv", f"{HEADER}2025-03-05,17,Our brand,a|b,Exact,0.4,AUD,6,1\n")
    labels = labels_of(tmp_path)
    assert (labels.currency, labels.bid_header) == ("AUD", "Max. CPC")
    assert labels.name("17", "a||b | Exact") == "campaign Our brand, keyword a||b | Exact"
    assert labels.name("17", "all") == "campaign Our brand"
    assert labels.name("Campaign 9") == "Campaign 9"
    assert dict(zip(labels.id_headers, labels.cells("17", "a||b | Exact"), strict=True)) == {
        "Campaign ID": "17",
        "Campaign": "Our brand",
        "Keyword": "a|b",
        "Match type": "Exact",
    }

    # Neither the exports' removal nor a correction under our own headers changes that.
    for path in folder.iterdir():
        path.unlink()
    fix = "date,hotel_id,advertiser_id,clicks,bookings\n2025-03-05,17,a||b | Exact,7,1\n"
    save(folder / "fix.csv", fix)
    assert vars(labels_of(tmp_path, currency="A$")) == vars(labels) | {"currency": "A$"}
