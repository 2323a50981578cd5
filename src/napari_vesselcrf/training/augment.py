"""Make a photograph look as if another camera took it, of another eye.

Sizes are in pixels at the network's working scale.
"""

import cv2
import numpy as np
from numpy.random import Generator

from napari_vesselcrf.core.arrays import Array, Plane, Rgb, Shape


def random_view(rng: Generator, centre: Array, zoom: float, side: int, turn: float) -> Array:
    """The affine map to a square around ``centre`` (x, y), turned by up to ``turn`` degrees."""
    stretch = np.exp(rng.normal(0, 0.03))
    matrix = cv2.getRotationMatrix2D((0, 0), rng.uniform(-turn, turn), zoom)
    matrix[:, :2] *= [stretch * rng.choice([-1, 1]), 1 / stretch]
    matrix[:, 2] = side / 2 - matrix[:, :2] @ centre
    return matrix


def other_eye(rng: Generator, image: Rgb, vessels: Plane | None) -> Array:
    """Add disease and pigment as changes of reflectance. Returns float32 RGB."""
    shape = image.shape[:2]
    layers = []
    if rng.random() < 0.2:
        layers.append((_blots(rng, shape, 24), -rng.uniform(0.1, 0.5) * np.array([0.3, 1, 0.7])))
    if rng.random() < 0.2:
        exudates = _blots(rng, shape, 12) * (1 if vessels is None else 1 - vessels)
        layers.append((exudates, rng.uniform(0.15, 0.8) * np.array([0.4, 1, 0.6])))
    if rng.random() < 0.2:
        tint = np.array([rng.uniform(1, 2), 1, 0.5])
        layers.append((_choroid(rng, shape), rng.uniform(0.03, 0.16) * tint))
    if vessels is not None and rng.random() < 0.2:
        layers.append((_reflex(rng, vessels), rng.uniform(0.05, 0.25) * np.array([0.5, 1, 1])))
    pixels = image.astype(np.float32)
    for pattern, tint in layers:
        pixels = cv2.multiply(pixels, cv2.merge([1 + pattern * float(part) for part in tint]))
    return pixels


def other_camera(rng: Generator, pixels: Array) -> Rgb:
    """Change colour, light, focus, noise and compression."""
    shape = pixels.shape[:2]
    if rng.random() < 0.1:
        mixing = np.tile([rng.uniform(0, 0.3), rng.uniform(0.7, 1.3), 0.1], (3, 1))  # red-free
    else:
        mixing = np.diag(np.exp(rng.normal(0, 0.2, 3))) + rng.normal(0, 0.04, (3, 3))
    pixels = cv2.transform(pixels, mixing)
    if rng.random() < 0.5:
        light = np.exp(_noise(rng, shape, rng.uniform(150, 400)) * rng.uniform(0, 0.35))
        pixels = cv2.multiply(pixels, cv2.merge([light] * 3))
    if rng.random() < 0.2:
        haze = rng.uniform(0, 0.5)
        pixels = pixels * (1 - haze) + haze * rng.uniform(40, 160)
    blurred = rng.random() < 0.2
    if blurred:
        pixels = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.5, 1.6))
    elif rng.random() < 0.1:
        pixels = cv2.addWeighted(pixels, 2, cv2.GaussianBlur(pixels, (0, 0), 2), -1, 0)
    if blurred or rng.random() < 0.2:  # a lens blurs the picture but not the sensor's noise
        grain, strength = rng.uniform(1, 1.6), np.exp(rng.uniform(-0.7, 1.2))
        pixels += cv2.merge([_noise(rng, shape, grain) * strength for _ in range(3)])
    curve = (255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.2))).round().astype(np.uint8)
    image = cv2.LUT(cv2.convertScaleAbs(np.maximum(pixels, 0)), curve)
    if rng.random() < 0.2:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 95))]
        encoded = cv2.imencode(".jpg", image[..., ::-1], quality)[1]
        return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR_RGB))
    return image


def _noise(rng: Generator, shape: Shape, grain: float) -> Plane:
    coarse = rng.standard_normal((int(shape[0] / grain) + 2, int(shape[1] / grain) + 2), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def _blots(rng: Generator, shape: Shape, largest: float) -> Plane:
    """Ragged spots of many sizes, in clusters."""
    size = rng.uniform(5, 2 * largest)
    field = _noise(rng, shape, size) + 0.35 * _noise(rng, shape, size / 3 + 1)
    field += 0.5 * _noise(rng, shape, 150)
    return np.clip((field - rng.uniform(1.7, 2.4)) * rng.uniform(1.5, 5), 0, 1)


def _choroid(rng: Generator, shape: Shape) -> Plane:
    """Broad, winding, pale bands with dark pigment between them."""
    grain = rng.uniform(18, 40)
    along = _noise(rng, (shape[0], int(shape[1] / rng.uniform(1.5, 4))), grain)
    bands = np.exp(-((cv2.resize(along, (shape[1], shape[0])) / rng.uniform(0.35, 0.7)) ** 2))
    return (bands - 0.5) * np.clip(_noise(rng, shape, 300) + 0.8, 0, 1.3)


def _reflex(rng: Generator, vessels: Plane) -> Plane:
    """A streak along the middle of the wider vessels."""
    depth = cv2.distanceTransform((vessels > 0.5).view(np.uint8), cv2.DIST_L2, 3)
    radius = cv2.dilate(depth, np.ones((9, 9), np.uint8))
    streak = ((depth > 0.7 * radius) & (radius > 2.5)).astype(np.float32)
    return cv2.GaussianBlur(streak, (0, 0), 0.9) * np.clip(_noise(rng, depth.shape, 90) + 0.7, 0, 1)
