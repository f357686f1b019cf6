"""Square cells that cover the surroundings of points, and nothing else."""

from dataclasses import dataclass

import numpy as np

from pricing_assets.algorithms.arrays import Floats
from pricing_assets.algorithms.geostat.neighbours import nearest
from pricing_assets.algorithms.geostat.tree import build_tree

_CELLS_PER_REACH = 3
_SPACING_NEIGHBOUR = 3
_SPACING_QUANTILE = 0.9
_REACHES_ACROSS = 150  # in a wide region, a lone point still makes a visible patch
_LEAST_REACH_M = 150


@dataclass(frozen=True)
class Grid:
    centres: Floats
    """Whole multiples of `cell_size`."""
    cell_size: float
    gaps: Floats
    """From each centre to the nearest point."""
    reach: float


def natural_reach(points: Floats) -> float:
    """Far enough to close the gaps between most points, and to be seen on a map of them all."""
    distances, _ = nearest(build_tree(points), points, min(_SPACING_NEIGHBOUR + 1, len(points)))
    spacing = np.quantile(distances[:, -1], _SPACING_QUANTILE)
    return float(max(spacing, np.ptp(points, axis=0).max() / _REACHES_ACROSS, _LEAST_REACH_M))


def grid_around(points: Floats, reach: float, max_cells: int) -> Grid:
    """The cells whose centres lie within `reach` of a point. Empty space costs nothing.

    Where cells must grow to stay within `max_cells`, the reach is at least one cell.
    """
    tree, size = build_tree(points), reach / _CELLS_PER_REACH
    while True:
        reach = max(reach, size)
        # A complex number holds both of a cell's coordinates, and sorts quickly.
        occupied = np.unique(np.round(points / size) @ (1, 1j))
        steps = np.arange(-round(reach / size), round(reach / size) + 1)
        cells = np.unique(np.unique(occupied[:, None] + steps)[:, None] + 1j * steps)
        centres = size * np.column_stack([cells.real, cells.imag])
        gaps = nearest(tree, centres, 1)[0][:, 0]
        is_near = gaps <= reach
        if is_near.sum() <= max_cells:
            return Grid(centres[is_near], size, gaps[is_near], reach)
        size *= 1.02 * np.sqrt(is_near.sum() / max_cells)
