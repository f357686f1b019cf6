"""Rows of quotes, as CSV or as a table."""

import pandas as pd

from pricing_assets.cli.terminal import show_table, write_csv


def write_frame(rows: pd.DataFrame, as_csv: bool, is_first: bool = True) -> None:
    """Only the first of several frames has a header in CSV."""
    days = rows.filter(["date", "month"])
    rows = rows.assign(**{str(name): day.dt.strftime("%Y-%m-%d") for name, day in days.items()})
    rows = rows.round({name: 4 if name.endswith("_factor") else 2 for name in rows.columns})
    if as_csv:
        cells = rows.astype(object).where(rows.notna(), None).to_numpy().tolist()
        write_csv([list(rows.columns), *cells] if is_first else cells)
    else:
        show_table(list(rows.columns), rows.astype("string").fillna("").to_numpy().tolist())
