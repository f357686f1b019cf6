"""Timing R's gstat, which runs on one thread. conda-forge has it as `r-gstat`."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.timing import REPEATS, MissingPeerError

_SCRIPT = """
suppressMessages({{library(sp); library(gstat)}})
spatial <- function(name) {{ table <- read.csv(name); coordinates(table) <- ~x + y; table }}
{inputs}
work <- function(known) {call}
invisible(work(known[1:500, ]))
seconds <- Inf
for (i in 1:{repeats}) seconds <- min(seconds, system.time(result <- work(known))[["elapsed"]])
write.csv(as.data.frame(result), "result.csv", row.names = FALSE)
writeLines(format(seconds), "seconds")
"""


def timed_in_r(call: str, **tables: pd.DataFrame) -> tuple[float, pd.DataFrame]:
    """The best time of an R expression on `known` and any other tables of x and y, and its result.

    Starting R and reading the tables are left out.
    """
    rscript = shutil.which("Rscript")
    if (
        not rscript
        or subprocess.run([rscript, "-e", "library(gstat)"], capture_output=True).returncode
    ):
        raise MissingPeerError("needs Rscript on the PATH, with gstat")
    with TemporaryDirectory() as name:
        folder = Path(name)
        for table, frame in tables.items():
            frame.to_csv(folder / f"{table}.csv", index=False)
        inputs = "\n".join(f'{table} <- spatial("{table}.csv")' for table in tables)
        (folder / "run.R").write_text(_SCRIPT.format(inputs=inputs, call=call, repeats=REPEATS))
        subprocess.run([rscript, "run.R"], cwd=folder, check=True, capture_output=True)
        return float((folder / "seconds").read_text()), pd.read_csv(folder / "result.csv")
