"""The CRF's Gaussian kernel, applied to every pair of pixels through a bilateral grid."""

import cv2
import numba
import numpy as np

from napari_vesselcrf.core.arrays import Array, Plane
from napari_vesselcrf.core.kernels import kernel
from napari_vesselcrf.core.threads import in_threads, thread_count

LANES = 2  # grids that threads spread to; fixed, so that sums are the same on any machine
# Cells are one deviation wide. Spreading to them and reading back each add a variance of 1/6.
_TAPS = np.exp(-(np.arange(-2, 3, dtype=np.float32) ** 2) / (2 * (1 - 2 / 6)))
_GAP = len(_TAPS) // 2  # empty cells past the deepest, so that a whole row is blurred at once


class Kernel:
    """Kᵢⱼ = nᵢnⱼ exp(−|pᵢ − pⱼ|²/2θ² − (fᵢ − fⱼ)²/2), where nᵢ = (Σⱼ exp(…))^−½.

    ``spread`` adds values to a grid; ``read`` gives K times all that the grid holds.
    Both take the chosen pixels as runs along rows, which is how vessels lie in memory.
    """

    def __init__(self, feature: Plane, theta: float) -> None:
        self._depth = feature - feature.min()
        self._step = np.float32(1 / theta)
        extent = (*np.divide(feature.shape, theta), self._depth.max() + _GAP)
        self._grid_shape = tuple(int(side) + 2 for side in extent)
        height, width = feature.shape
        self.everywhere = np.column_stack([np.arange(height), [0] * height, [width] * height])
        self._norm = np.ones_like(feature)
        sums = self.apply(self._norm)
        self._norm = np.reciprocal(np.sqrt(sums, out=sums), out=sums)

    def apply(self, values: Plane) -> Plane:
        """K times ``values``."""
        grid = self.new_grid()
        self.spread(grid, self.everywhere, values.ravel())
        return self.read(grid, self.everywhere).reshape(values.shape)

    def new_grid(self) -> Array:
        """An empty bilateral grid."""
        return np.zeros((LANES, *self._grid_shape), np.float32)

    def spread(self, grid: Array, runs: Array, values: Array) -> None:
        """Add ``values``, one for each pixel of ``runs``, to ``grid``."""

        def spread_lane(job: tuple[Array, tuple[Array, int]]) -> None:
            lane, (part, start) = job
            _spread(lane, self._depth, self._norm, self._step, part, values[start:])

        in_threads(spread_lane, zip(grid, _shares(runs, LANES), strict=True))

    def read(self, lanes: Array, runs: Array) -> Array:
        """K times what the grid holds, at each pixel of ``runs``."""
        grid = lanes.sum(axis=0)
        blurred = cv2.sepFilter2D(grid, -1, _TAPS, _TAPS, borderType=cv2.BORDER_CONSTANT)
        cells = blurred.reshape(len(grid), -1)
        cells = cv2.sepFilter2D(cells, -1, _TAPS, _TAPS[2:3], borderType=cv2.BORDER_CONSTANT)
        values = np.empty((runs[:, 2] - runs[:, 1]).sum(), np.float32)

        def read_share(share: tuple[Array, int]) -> None:
            part, out = share[0], values[share[1] :]
            _read(cells.reshape(grid.shape), self._depth, self._norm, self._step, part, out)

        in_threads(read_share, _shares(runs, thread_count()))
        return values


def _shares(runs: Array, count: int) -> list[tuple[Array, int]]:
    """The runs in ``count`` parts, each with the index of its first value."""
    parts = np.array_split(runs, count)
    starts = np.cumsum([0, *((part[:, 2] - part[:, 1]).sum() for part in parts[:-1])])
    return list(zip(parts, starts.tolist(), strict=True))


def runs_of(chosen: Array) -> Array:
    """(row, first column, column past the last) for each run of chosen pixels."""
    changes = np.flatnonzero(np.diff(chosen, axis=1, prepend=False, append=False))
    rows, columns = np.divmod(changes, chosen.shape[1] + 1)
    return np.column_stack([rows[::2], columns[::2], columns[1::2]])


@numba.njit(inline="always")
def _cell(position: np.float32) -> tuple[np.uint32, np.float32]:
    whole = np.uint32(position)  # unsigned indices spare the checks for negative ones
    return whole, position - np.float32(whole)


# Both kernels go through one row of cells for each row of pixels, which halves the work per pixel.


@kernel
def _spread(
    grid: Array, depth: Plane, norm: Plane, step: np.float32, runs: Array, values: Array
) -> None:
    cells, index = grid.reshape(len(grid), -1), np.uint64(0)
    one, across = np.uint64(1), np.uint64(grid.shape[2])
    line = np.zeros(cells.shape[1], np.float32)
    for run, (row, first, last) in enumerate(runs):
        for column in range(np.uint64(first), np.uint64(last)):
            x, right = _cell(np.float32(column) * step)
            z, deep = _cell(depth[row, column])
            value = values[index] * norm[row, column]
            index += one
            at, beside = x * across + z, value * right
            for cell, share in ((at, value - beside), (at + across, beside)):
                line[cell] += share - share * deep
                line[cell + one] += share * deep
        if run + 1 == len(runs) or runs[run + 1, 0] != row:
            y, down = _cell(np.float32(row) * step)
            upper, lower = cells[y], cells[y + one]
            for place in range(len(line)):
                upper[place] += line[place] - line[place] * down
                lower[place] += line[place] * down
            line[:] = 0


@kernel
def _read(
    grid: Array, depth: Plane, norm: Plane, step: np.float32, runs: Array, values: Array
) -> None:
    cells, index = grid.reshape(len(grid), -1), np.uint64(0)
    one, across = np.uint64(1), np.uint64(grid.shape[2])
    line = np.empty(cells.shape[1], np.float32)
    for run, (row, first, last) in enumerate(runs):
        if run == 0 or runs[run - 1, 0] != row:
            y, down = _cell(np.float32(row) * step)
            upper, lower = cells[y], cells[y + one]
            for cell in range(len(line)):
                line[cell] = upper[cell] + (lower[cell] - upper[cell]) * down
        for column in range(np.uint64(first), np.uint64(last)):
            x, right = _cell(np.float32(column) * step)
            z, deep = _cell(depth[row, column])
            at = x * across + z
            near = line[at] + (line[at + one] - line[at]) * deep
            far = line[at + across] + (line[at + across + one] - line[at + across]) * deep
            values[index] = (near + (far - near) * right) * norm[row, column]
            index += one
