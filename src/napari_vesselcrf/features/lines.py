"""Multiscale line detectors (Nguyen et al. 2013)."""

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Array, Plane
from napari_vesselcrf.core.kernels import kernel
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.core.threads import bands, in_threads
from napari_vesselcrf.features.picture import Picture, line_offsets

LENGTHS = 8
LABELS = (*(f"Line detector {index + 1}" for index in range(LENGTHS)), "Inverted green")


def compute(picture: Picture, parameters: Parameters) -> list[Plane]:
    """The brightest line of each length through a pixel, minus the mean of its W×W window."""
    levels = picture.levels.astype(np.float32)
    reach = max(1, round((parameters.line_window - 1) / 2))
    reaches = np.linspace(0, reach, LENGTHS).round().astype(np.int64)
    # Whole numbers as narrow as the sums allow, so that more are added at once.
    padded = np.pad(picture.levels, reach, "reflect").astype(
        np.min_scalar_type(255 * (2 * reach + 1))
    )
    offsets = line_offsets(reach) + reach
    means = np.empty((LENGTHS, *levels.shape), np.float32)
    in_threads(lambda rows: _best_means(padded, offsets, reaches, means, *rows), bands(len(levels)))
    means -= cv2.blur(levels, (2 * reach + 1, 2 * reach + 1))
    return [*means, levels]


@kernel
def _best_means(
    padded: Array, offsets: Array, reaches: Array, means: Array, top: int, bottom: int
) -> None:
    width, middle = means.shape[2], offsets.shape[1] // 2
    total, largest = np.empty(width, padded.dtype), np.empty((len(reaches), width), padded.dtype)
    for row in range(top, bottom):
        largest[:] = 0
        for line in offsets:
            total[:] = 0
            first, last = middle, middle  # each length extends the sum of the one before
            for index, reach in enumerate(reaches):
                for step in range(middle - reach, middle + reach + 1):
                    if not first <= step < last:
                        shifted = padded[row + line[step, 0], line[step, 1] :]
                        for column in range(width):
                            total[column] += shifted[column]
                first, last = middle - reach, middle + reach + 1
                best = largest[index]
                for column in range(width):
                    best[column] = max(best[column], total[column])
        for index, reach in enumerate(reaches):
            best, mean, share = largest[index], means[index, row], np.float32(1 / (2 * reach + 1))
            for column in range(width):
                mean[column] = np.float32(best[column]) * share
