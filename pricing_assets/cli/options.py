"""Options that several commands take."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated

import typer

from pricing_assets.errors import UserError

HomeOption = Annotated[
    Path | None,
    typer.Option(
        "--home", metavar="DIR", help="The home folder. Default: PRICING_HOME, else ./data."
    ),
]
City = Annotated[str | None, typer.Option(help="A folder name under listings/.")]
Market = Annotated[str | None, typer.Option(help="A folder name under conversion/.")]
Csv = Annotated[bool, typer.Option("--csv", help="Write CSV.")]


def check_out(file: Path, endings: Collection[str]) -> None:
    """Refuse a bad `--out` before the work is done."""
    if file.suffix.lower() not in endings:
        raise UserError(f"--out takes a name that ends in {', '.join(endings)}, not {file.name}.")
    if not file.parent.is_dir():
        raise UserError(f"There is no folder {file.parent} to write {file.name} in.")
