"""How much the reader takes on. Larger input is refused before it is held in memory."""

from pricing_assets.errors import UserError

MAX_BYTES = 2_000_000_000
"""Of one file as it lies on disk, and unpacked unless its layout allows more."""
MAX_WORKBOOK_BYTES = 500_000_000
MAX_SHEET_CELLS = 60_000_000
MAX_SHAPES_BYTES = 200_000_000
MAX_LINES = 30_000_000
MAX_ROW_BYTES = 4_000_000
MAX_RAGGED_ROWS = 1_000_000


def refuse_above(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise UserError(f"it has more than {limit:,} {unit}, which is the limit for one file.")
