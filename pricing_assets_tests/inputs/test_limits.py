import gzip
import subprocess
import sys
import zipfile
from dataclasses import replace

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from pricing_assets.conversion.raw.layout import METRICS
from pricing_assets.errors import UserError
from pricing_assets.inputs import limits
from pricing_assets.inputs.options import Options
from pricing_assets.inputs.reading import parse_file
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
MEASURED = """
import sys, pathlib, pyarrow
from pricing_assets.checkup import check_file
from pricing_assets.errors import UserError
try:
    check_file(pathlib.Path(sys.argv[1]))
except UserError as error:
    print(error)
print(pyarrow.default_memory_pool().max_memory() / 1e6)
"""
HEADER = gzip.compress(as_text(samples.METRICS).encode())


def read(path, **limits):
    return parse_file(path, [replace(METRICS, **limits)], Options(), path.name, None)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_huge_files_are_refused_under_a_memory_cap(tmp_path):
    with (tmp_path / "large.csv").open("wb") as sparse:
        sparse.truncate(limits.MAX_BYTES + 1)
    save(
        tmp_path / "bytes.gz",
        HEADER + gzip.compress(b"x" * 10**7) * (limits.MAX_BYTES // 10**7 + 1),
    )
    save(
        tmp_path / "rows.gz",
        HEADER + gzip.compress(b"1,2,3\n" * 10**6) * (limits.MAX_LINES // 10**6 + 1),
    )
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
    for name, content in {"a.csv": samples.METRICS, "a.parquet": frame.to_parquet()}.items():
        path = save(tmp_path / name, content)
        assert len(read(path, max_rows=5)) == 5
        with pytest.raises(UserError, match="more than 4 rows"):
            read(path, max_rows=4)


def test_a_zip_is_refused_by_its_unpacked_size(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("metrics.csv", as_text(samples.METRICS * 100))
    with pytest.raises(UserError, match="5,000 unpacked bytes"):
        read(tmp_path / "a.zip", max_bytes=5000)


def test_an_endless_row_is_refused(tmp_path):
    text = as_text(samples.METRICS) + "x" * 3 * limits.MAX_ROW_BYTES + "\n"
    with pytest.raises(UserError, match="a row is longer"):
        read(save(tmp_path / "metrics.csv", text))


@pytest.mark.parametrize("name", ["description", "amenities"])
def test_a_repeated_long_text_in_parquet_is_measured_before_it_is_copied(tmp_path, name):
    n_rows = 100_000
    texts = pa.DictionaryArray.from_arrays([0] * n_rows, ["x" * 80_000])
    if name == "amenities":
        texts = pa.ListArray.from_arrays(range(n_rows + 1), texts)
    table = pa.table(dict.fromkeys(["lat", "lon", "price"], [1.0] * n_rows) | {name: texts})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet", store_schema=False)
    command = [sys.executable, "-c", MEASURED, tmp_path / "a.parquet"]
    message, megabytes = subprocess.check_output(command, text=True).splitlines()
    assert "2,000,000,000 unpacked bytes" in message
    assert float(megabytes) < 200
