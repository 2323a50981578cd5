"""The CRF's Gaussian kernel, applied to every pair of pixels through a bilateral grid."""

import cv2
import numba
import numpy as np

from napari_vesselcrf.arrays import Array, Plane
from napari_vesselcrf.threads import bands, in_threads

# Cells are one deviation wide. Spreading to them and reading back each add a variance of 1/6.
_TAPS = np.exp(-(np.arange(-2, 3, dtype=np.float32) ** 2) / (2 * (1 - 2 / 6)))


class Kernel:
    """Kᵢⱼ = nᵢnⱼ exp(−|pᵢ − pⱼ|²/2θ² − (fᵢ − fⱼ)²/2), where nᵢ = (Σⱼ exp(…))^−½.

    ``spread`` adds values to a grid; ``read`` gives K times all that the grid holds.
    Both take the chosen pixels as runs along rows, which is how vessels lie in memory.
    """

    def __init__(self, feature: Plane, theta: float) -> None:
        self._depth = feature - feature.min()
        self._step = np.float32(1 / theta)
        extent = (*np.divide(feature.shape, theta), self._depth.max())
        self._grid_shape = tuple(int(side) + 2 for side in extent)
        height, width = feature.shape
        self.everywhere = np.column_stack([np.arange(height), [0] * height, [width] * height])
        self._norm = np.ones_like(feature)
        sums = self.apply(self._norm)
        self._norm = np.reciprocal(np.sqrt(sums, out=sums), out=sums)

    def apply(self, values: Plane) -> Plane:
        grid = self.new_grid()
        self.spread(grid, self.everywhere, values.ravel())
        return self.read(grid, self.everywhere).reshape(values.shape)

    def new_grid(self) -> Array:
        return np.zeros(self._grid_shape, np.float32)

    def spread(self, grid: Array, runs: Array, values: Array) -> None:
        _spread(grid, self._depth, self._norm, self._step, runs, values)

    def read(self, grid: Array, runs: Array) -> Array:
        blurred = cv2.sepFilter2D(grid, -1, _TAPS, _TAPS, borderType=cv2.BORDER_CONSTANT)
        cells = blurred.reshape(-1, grid.shape[2])
        cells = cv2.sepFilter2D(cells, -1, _TAPS, _TAPS[2:3], borderType=cv2.BORDER_CONSTANT)
        starts = np.concatenate([[0], np.cumsum(runs[:, 2] - runs[:, 1])])
        values = np.empty(starts[-1], np.float32)

        def read_band(band: tuple[int, int]) -> None:
            part, out = runs[band[0] : band[1]], values[starts[band[0]] :]
            _read(cells.reshape(grid.shape), self._depth, self._norm, self._step, part, out)

        in_threads(read_band, bands(len(runs)))
        return values


def runs_of(chosen: Array) -> Array:
    """(row, first column, column past the last) for each run of chosen pixels."""
    changes = np.flatnonzero(np.diff(chosen, axis=1, prepend=False, append=False))
    rows, columns = np.divmod(changes, chosen.shape[1] + 1)
    return np.column_stack([rows[::2], columns[::2], columns[1::2]])


@numba.njit(inline="always")
def _cell(position: np.float32) -> tuple[np.uint32, np.float32]:
    whole = np.uint32(position)  # unsigned indices spare the checks for negative ones
    return whole, position - np.float32(whole)


@numba.njit(nogil=True, cache=True, fastmath=True)
def _spread(
    grid: Array, depth: Plane, norm: Plane, step: np.float32, runs: Array, values: Array
) -> None:
    cells, index = grid.reshape(len(grid), -1), np.uint64(0)
    one, across = np.uint64(1), np.uint64(grid.shape[2])
    for row, first, last in runs:
        y, down = _cell(np.float32(row) * step)
        upper, lower = cells[y], cells[y + one]
        for column in range(np.uint64(first), np.uint64(last)):
            x, right = _cell(np.float32(column) * step)
            z, deep = _cell(depth[row, column])
            value = values[index] * norm[row, column]
            index += one
            at, beside = x * across + z, value * right
            for cell, share in ((at, value - beside), (at + across, beside)):
                far = share * deep
                near = share - far
                upper[cell] += near - near * down
                upper[cell + one] += far - far * down
                lower[cell] += near * down
                lower[cell + one] += far * down


@numba.njit(nogil=True, cache=True, fastmath=True)
def _read(
    grid: Array, depth: Plane, norm: Plane, step: np.float32, runs: Array, values: Array
) -> None:
    cells, index = grid.reshape(len(grid), -1), np.uint64(0)
    one, across = np.uint64(1), np.uint64(grid.shape[2])
    for row, first, last in runs:
        y, down = _cell(np.float32(row) * step)
        upper, lower = cells[y], cells[y + one]
        for column in range(np.uint64(first), np.uint64(last)):
            x, right = _cell(np.float32(column) * step)
            z, deep = _cell(depth[row, column])
            at = x * across + z
            above = _bilinear(upper, at, across, right, deep)
            below = _bilinear(lower, at, across, right, deep)
            values[index] = (above + (below - above) * down) * norm[row, column]
            index += one


@numba.njit(inline="always")
def _bilinear(
    cells: Array, at: np.uint64, across: np.uint64, right: np.float32, deep: np.float32
) -> np.float32:
    one, beside = np.uint64(1), at + across
    left_value = cells[at] + (cells[at + one] - cells[at]) * deep
    right_value = cells[beside] + (cells[beside + one] - cells[beside]) * deep
    return left_value + (right_value - left_value) * right
