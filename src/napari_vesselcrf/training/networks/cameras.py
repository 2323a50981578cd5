"""Make a photograph look as if another camera took it, on a worse day.

Light goes through the faults in the order that it meets them. Sizes are in disc diameters.
"""

import cv2
import numpy as np
from numpy.random import Generator

from napari_vesselcrf.core.arrays import Array, Plane, Rgb, Shape
from napari_vesselcrf.training.networks.eyes import noise

COARSE = 8  # shadows and veils are smooth, so they are made this many times smaller


def other_camera(rng: Generator, pixels: Array, disc: float, *, cataract: bool = False) -> Rgb:
    """Change colour, focus, light, noise and compression of float32 RGB ``pixels``.

    Each fault comes by its own chance, so they seldom meet. A ``cataract`` brings haze, darkness,
    noise and compression together, as in a clinic.
    """
    pixels = _focus(rng, cv2.transform(pixels, _colours(rng)), disc)
    gain, veil = _light(rng, pixels, disc, cataract)
    return _sensor(rng, cv2.add(cv2.multiply(pixels, gain), veil), cataract)


def _colours(rng: Generator) -> Array:
    if rng.random() < 0.07:
        return np.tile([rng.uniform(0, 0.3), rng.uniform(0.7, 1.3), 0.1], (3, 1))  # red-free
    return np.diag(np.exp(rng.normal(0, 0.2, 3))) + rng.normal(0, 0.04, (3, 3))


def _focus(rng: Generator, pixels: Array, disc: float) -> Array:
    sigma, kind = rng.uniform(0.003, 0.014) * disc, rng.random()
    if kind < 0.25:
        return cv2.GaussianBlur(pixels, (0, 0), sigma)
    if kind < 0.45:  # defocus, drawn out by astigmatism or movement
        reach = int(3 * sigma) + 1
        z = np.add.outer(1j * np.arange(-reach, reach + 1), np.arange(-reach, reach + 1))
        z *= np.exp(1j * rng.uniform(0, np.pi))
        oval = np.exp(rng.normal(0, 0.3))
        kernel = np.clip(2 * sigma + 0.5 - np.hypot(z.real * oval, z.imag / oval), 0, 1)
        return cv2.filter2D(pixels, -1, kernel / kernel.sum())
    if kind < 0.53:
        return cv2.addWeighted(pixels, 2, cv2.GaussianBlur(pixels, (0, 0), 0.011 * disc), -1, 0)
    return pixels


def _light(rng: Generator, pixels: Array, disc: float, cataract: bool) -> tuple[Array, Array]:
    """What multiplies the picture, and what is added to it."""
    shape = (pixels.shape[0] // COARSE + 1, pixels.shape[1] // COARSE + 1)
    unit, typical = disc / COARSE, np.percentile(pixels[::16, ::16], 70, axis=(0, 1)) + 5
    gain, veil = np.ones((*shape, 1)), np.zeros((*shape, 3))
    if rng.random() < 0.5:
        gain[..., 0] *= np.exp(
            noise(rng, shape, rng.uniform(0.8, 2.3) * unit) * rng.uniform(0, 0.35)
        )
    if rng.random() < 0.15:  # a small pupil shades one side, or the macula
        gain[..., 0] *= 1 - rng.uniform(0.4, 0.92) * _patch(
            rng, shape, rng.uniform(0.6, 2.5) * unit, 1
        )
    if cataract or rng.random() < 0.3:  # the lens scatters the retina's own light, or the flash
        haze = rng.uniform(0.1, 0.7) * np.clip(1 + 0.25 * noise(rng, shape, 2 * unit), 0, 1.25)
        colour = typical + rng.random() * (rng.uniform(0.6, 1.3) * typical.max() - typical)
        gain, veil = gain * (1 - haze[..., None]), haze[..., None] * colour
    if rng.random() < 0.12:  # flare
        flare = _patch(rng, shape, rng.uniform(0.25, 1.5) * unit, rng.uniform(1, 4))
        veil += flare[..., None] * rng.uniform(30, 170) * np.exp(rng.normal(0, 0.2, 3))
    if rng.random() < 0.12:  # dust on the lens
        for _ in range(rng.integers(1, 6)):
            speck = _patch(rng, shape, max(1, rng.uniform(0.05, 0.35) * unit), 3)
            gain[..., 0] *= 1 + rng.uniform(-0.35, 0.35) * speck
    exposure = rng.uniform(0.2, 0.7) if cataract or rng.random() < 0.25 else 1.0
    size = pixels.shape[1::-1]
    gain, veil = (
        cv2.resize((exposure * np.broadcast_to(part, veil.shape)).astype(np.float32), size)
        for part in (gain, veil)
    )
    return gain, veil


def _patch(rng: Generator, shape: Shape, radius: float, steepness: float) -> Plane:
    """A round patch of height 1, anywhere in the picture."""
    rows, columns = (np.arange(side) - rng.uniform(0, side) for side in shape)
    return np.exp(-((np.add.outer(rows**2, columns**2) / radius**2) ** steepness))


def _sensor(rng: Generator, pixels: Array, cataract: bool) -> Rgb:
    if cataract or rng.random() < 0.5:
        grain, strength = rng.uniform(1, 1.6), np.exp(rng.uniform(-1, 1.1))
        pixels += cv2.merge([noise(rng, pixels.shape, grain) * strength for _ in range(3)])
    curve = (255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.15))).round().astype(np.uint8)
    image = cv2.LUT(cv2.convertScaleAbs(np.maximum(pixels, 0)), curve)
    if cataract or rng.random() < 0.3:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 98))]
        encoded = cv2.imencode(".jpg", image[..., ::-1], quality)[1]
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB))
    return image
