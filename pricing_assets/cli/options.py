"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

HomeOption = Annotated[
    Path | None,
    typer.Option(
        "--home", metavar="DIR", help="The home folder. Default: PRICING_HOME, else ./data."
    ),
]
City = Annotated[str | None, typer.Option(help="A folder name under listings/.")]
Market = Annotated[str | None, typer.Option(help="A folder name under conversion/.")]
Csv = Annotated[bool, typer.Option("--csv", help="Write CSV.")]
