"""Two-dimensional Gabor wavelets (Soares et al. 2006)."""

from functools import reduce

import cv2
import numpy as np
from scipy import fft

from napari_vesselcrf.core.arrays import Array, Plane
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.core.threads import in_threads, thread_count
from napari_vesselcrf.features.picture import Picture

LABELS = ("Gabor a1", "Gabor a2", "Gabor a3")
ANGLES = 18
FREQUENCY = 3.0
ELONGATION = 4.0
SAMPLE_STEP = 0.7  # in scales: the modulus is this smooth, so a coarse grid holds all of it


def compute(picture: Picture, parameters: Parameters) -> list[Plane]:
    """One plane for each of the three scales."""
    return responses(picture.above_ground, parameters.gabor_scales)


def responses(plane: Plane, scales: tuple[float, ...]) -> list[Plane]:
    """For each scale, the largest modulus of the wavelet transform over all angles."""
    margin = int(3 * np.sqrt(ELONGATION) * max(scales))  # zeros, so that nothing wraps around
    padded_shape = [fft.next_fast_len(side + margin) for side in plane.shape]
    spectrum = fft.fft2(plane, padded_shape, workers=thread_count())
    return [_largest_modulus(spectrum, scale)[: len(plane), : plane.shape[1]] for scale in scales]


def _largest_modulus(spectrum: Array, scale: float) -> Plane:
    sides = np.array(spectrum.shape)
    coarse = [min(side, fft.next_fast_len(int(side / (SAMPLE_STEP * scale)) + 1)) for side in sides]

    def modulus(angle: float) -> Plane:
        # Only the band around the wavelet's frequency is inverted; its modulus ignores the shift.
        across = np.array([np.cos(angle), np.sin(angle)])
        indices, frequencies, shifts = [], [], []
        for side, count, centre in zip(sides, coarse, across * FREQUENCY / scale, strict=True):
            index = np.arange(count) - count // 2 + round(centre * side / (2 * np.pi))
            frequency = 2 * np.pi * index / side
            indices.append(index % side)
            frequencies.append((scale * frequency).astype(np.float32))
            # Sample where cv2.resize expects the centres of the coarse pixels.
            shifts.append(np.exp(0.5j * frequency * (side / count - 1)).astype(np.complex64))
        down, right = frequencies[0][:, None], frequencies[1]
        cosine, sine = across.tolist()
        exponent = (down * cosine - FREQUENCY + right * sine) ** 2
        exponent += ELONGATION * (down * sine - right * cosine) ** 2
        band = spectrum[indices[0]].take(indices[1], axis=1)
        band *= np.exp(-0.5 * np.minimum(exponent, 60))  # smaller values are slow denormals
        band *= shifts[0][:, None] * shifts[1]
        return np.abs(fft.ifft2(band, overwrite_x=True))

    largest = reduce(np.maximum, in_threads(modulus, np.arange(ANGLES) * np.pi / ANGLES))
    largest *= np.prod(coarse) / np.prod(sides)
    return cv2.resize(largest, spectrum.shape[::-1], interpolation=cv2.INTER_CUBIC)
