"""Make a photograph look as if it were of another eye. Sizes are in disc diameters."""

import cv2
import numpy as np
from numpy.random import Generator

from napari_vesselcrf.core.arrays import Array, Mask, Plane, Rgb, Shape


def other_eye(rng: Generator, image: Rgb, disc: float, vessels: Plane | None) -> Array:
    """Add disease and pigment as changes of reflectance. Returns float32 RGB."""
    shape = image.shape[:2]
    layers = []
    if rng.random() < 0.2:
        haemorrhages = _blots(rng, shape, disc, 0.27)
        layers.append((haemorrhages, -rng.uniform(0.1, 0.5) * np.array([0.3, 1, 0.7])))
    if rng.random() < 0.2:
        exudates = _blots(rng, shape, disc, 0.14) * (1 if vessels is None else 1 - vessels)
        layers.append((exudates, rng.uniform(0.15, 0.8) * np.array([0.4, 1, 0.6])))
    if rng.random() < 0.2:
        tint = np.array([rng.uniform(1, 2), 1, 0.5])
        layers.append((_choroid(rng, shape, disc), rng.uniform(0.03, 0.16) * tint))
    if vessels is not None and rng.random() < 0.2:
        reflex = _reflex(rng, vessels, disc)
        layers.append((reflex, rng.uniform(0.05, 0.25) * np.array([0.5, 1, 1])))
    pixels = image.astype(np.float32)
    for pattern, tint in layers:
        pixels = cv2.multiply(pixels, cv2.merge([1 + pattern * float(part) for part in tint]))
    return pixels


def with_atrophy(rng: Generator, image: Rgb, outline: Mask, disc: float) -> Rgb:
    """Add a pale or pigmented crescent, or a whole ring, around the disc's ``outline``."""
    if not outline.any():
        return image
    shape, outside = outline.shape, cv2.distanceTransform((~outline).view(np.uint8), cv2.DIST_L2, 3)
    down, across = np.indices(shape) - np.argwhere(outline).mean(axis=0)[:, None, None]
    facing = np.cos(np.arctan2(down, across) - rng.uniform(0, 2 * np.pi))
    reach = rng.uniform(0.15, 0.9) * disc * (rng.uniform(-0.1, 0.6) + facing / 2)
    reach *= 1 + 0.15 * noise(rng, shape, 0.4 * disc)
    crescent = np.clip(reach - outside, 0, 2) * np.clip(outside, 0, 2) / 4
    mottling = 1 + rng.uniform(0, 0.5) * noise(rng, shape, rng.uniform(0.03, 0.15) * disc)
    tint = rng.uniform(-0.4, 1.1) * np.array([rng.uniform(0.1, 0.6), 1, rng.uniform(0.8, 1.5)])
    return (image * (1 + (crescent * mottling)[..., None] * tint)).clip(0, 255).astype(np.uint8)


def noise(rng: Generator, shape: Shape, grain: float) -> Plane:
    """Smooth noise of about unit variance, with features ``grain`` pixels wide."""
    grain = max(grain, 1)
    coarse = rng.standard_normal((int(shape[0] / grain) + 2, int(shape[1] / grain) + 2), np.float32)
    return cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)


def _blots(rng: Generator, shape: Shape, disc: float, largest: float) -> Plane:
    """Ragged spots of many sizes, in clusters."""
    size = rng.uniform(0.03, largest) * disc
    field = noise(rng, shape, size) + 0.35 * noise(rng, shape, size / 3 + 1)
    field += 0.5 * noise(rng, shape, 0.85 * disc)
    return np.clip((field - rng.uniform(1.7, 2.4)) * rng.uniform(1.5, 5), 0, 1)


def _choroid(rng: Generator, shape: Shape, disc: float) -> Plane:
    """Broad, winding, pale bands with dark pigment between them."""
    along = noise(
        rng, (shape[0], int(shape[1] / rng.uniform(1.5, 4))), rng.uniform(0.1, 0.23) * disc
    )
    bands = np.exp(-((cv2.resize(along, (shape[1], shape[0])) / rng.uniform(0.35, 0.7)) ** 2))
    return (bands - 0.5) * np.clip(noise(rng, shape, 1.7 * disc) + 0.8, 0, 1.3)


def _reflex(rng: Generator, vessels: Plane, disc: float) -> Plane:
    """A streak along the middle of the wider vessels."""
    depth = cv2.distanceTransform((vessels > 0.5).view(np.uint8), cv2.DIST_L2, 3)
    radius = cv2.dilate(depth, np.ones((9, 9), np.uint8))
    streak = ((depth > 0.7 * radius) & (radius > 0.014 * disc)).astype(np.float32)
    patchy = np.clip(noise(rng, depth.shape, 0.5 * disc) + 0.7, 0, 1)
    return cv2.GaussianBlur(streak, (0, 0), 0.005 * disc) * patchy
