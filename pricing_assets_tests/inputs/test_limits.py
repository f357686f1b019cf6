import gzip
import subprocess
import sys
import zipfile
from dataclasses import replace

import pandas as pd
import pytest
from pricing_assets.inputs.rows import read_rows

from pricing_assets.conversion.raw.layout import METRICS
from pricing_assets.errors import UserError
from pricing_assets.inputs import limits
from pricing_assets.inputs.options import Options
from pricing_assets_tests.inputs import samples
from pricing_assets_tests.inputs.samples import as_text, save

# After the imports, the process may take only 200 MB more.
UNDER_A_CAP = """
import resource, sys, pathlib, psutil
from pricing_assets.checkup import check_file
from pricing_assets.errors import UserError
cap = psutil.Process().memory_info().vms + 200_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for name in sys.argv[1:]:
    try:
        check_file(pathlib.Path(name))
    except UserError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_huge_files_are_refused_under_a_memory_cap(tmp_path):
    with (tmp_path / "large.csv").open("wb") as sparse:
        sparse.truncate(limits.MAX_BYTES + 1)
    save(tmp_path / "bytes.gz", gzip.compress(b"x" * 10**7) * (limits.MAX_BYTES // 10**7 + 1))
    save(tmp_path / "rows.gz", gzip.compress(b"1,2,3\n" * 10**6) * (limits.MAX_LINES // 10**6 + 1))
    with zipfile.ZipFile(tmp_path / "rows.zip", "w") as archive:
        archive.write(tmp_path / "rows.gz", "metrics.csv.gz")
    names = ["large.csv", "bytes.gz", "rows.gz", "rows.zip"]
    command = [sys.executable, "-c", UNDER_A_CAP, *(tmp_path / name for name in names)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    amounts = ["2,000,000,000 bytes", "2,000,000,000 unpacked bytes", *["30,000,000 rows"] * 2]
    assert lines == [
        f"{name}: it has more than {amount}, which is the limit for one file."
        for name, amount in zip(names, amounts, strict=True)
    ]


def test_each_kind_has_its_own_row_limit(tmp_path):
    frame = pd.DataFrame(samples.METRICS[1:], columns=samples.METRICS[0])
    for content in (samples.METRICS, frame.to_parquet()):
        path = save(tmp_path / "metrics", content)
        assert len(read_rows(path, [replace(METRICS, max_rows=5)], Options())) == 5
        with pytest.raises(UserError, match="more than 4 rows"):
            read_rows(path, [replace(METRICS, max_rows=4)], Options())


def test_a_zip_is_refused_by_its_stated_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 5000)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("metrics.csv", as_text(samples.METRICS * 100))
    with pytest.raises(UserError, match="5,000 unpacked bytes"):
        read_rows(tmp_path / "a.zip", [METRICS], Options())


def test_an_endless_row_is_refused(tmp_path):
    text = as_text(samples.METRICS) + "x" * 3 * limits.MAX_ROW_BYTES + "\n"
    with pytest.raises(UserError, match="a row is longer"):
        read_rows(save(tmp_path / "metrics.csv", text), [METRICS], Options())
