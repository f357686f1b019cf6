"""An id made of several cells, and the way back to them."""

from collections.abc import Sequence

_BETWEEN = " | "


def joined(cells: Sequence[str]) -> str:
    """A bar within a cell is doubled. Empty cells at the end are left out."""
    n_kept = max((at for at, cell in enumerate(cells, 1) if cell), default=0)
    return _BETWEEN.join(cell.replace("|", "||") for cell in cells[:n_kept])


def split(id_: str, n_cells: int) -> list[str]:
    if n_cells < 2:
        return [id_][:n_cells]
    cells = [cell.replace("||", "|") for cell in id_.split(_BETWEEN, n_cells - 1)]
    return cells + [""] * (n_cells - len(cells))
