"""Train the network that outlines the optic disc."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from napari_vesselcrf.anatomy.fov import fov_width
from napari_vesselcrf.core.arrays import Array, Rgb, resize, scaled_shape
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.images import read_mask
from napari_vesselcrf.model.contrast import disc_view
from napari_vesselcrf.training.augment import other_camera, other_eye, random_view
from napari_vesselcrf.training.descent import Descent, Scene, batches
from napari_vesselcrf.training.examples import Example
from napari_vesselcrf.training.unet import UNet, to_onnx

WIDTHS = (8, 16, 32, 48, 64)
STORED_DISC = 80
SCENE_SIDE = 288


@dataclass(frozen=True)
class _Source:
    image: Rgb
    labels: Array  # (height, width, 2) uint8: disc, field
    centre: Array  # (x, y)


def train_disc_network(
    examples: Sequence[Example], steps: int, checkpoint: Path | None, log: Callable[[str], None]
) -> bytes:
    """Learn from the rows that place the disc; a diameter of 0 says that none is in view."""
    examples = [e for e in examples if e.disc_x is not None or e.disc_diameter == 0]
    if not examples:
        raise VesselError("No photograph in the list has disc_x, disc_y and disc_diameter.")
    sources = [_load(example) for example in examples]
    weights = np.array([example.weight for example in examples])
    torch.manual_seed(0)
    descent = Descent(UNet(3, WIDTHS, 1), steps, 4e-3, checkpoint)
    rng = np.random.default_rng(descent.step)

    def new_scene() -> Scene:
        return _scene(rng, sources[rng.choice(len(sources), p=weights / weights.sum())])

    return to_onnx(descent.run(steps, batches(rng, new_scene, reuse=3), _loss, log))


def _load(example: Example) -> _Source:
    image, fov, _ = example.read()
    scale = STORED_DISC / (example.disc_diameter or fov_width(fov) / 6)
    disc = np.zeros(fov.shape, np.uint8)
    centre = np.array(fov.shape[::-1]) / 2
    if example.disc_diameter:
        centre = np.array([example.disc_x, example.disc_y])
        if example.disc:
            disc[read_mask(example.disc, image.shape)] = 255
        else:
            x, y, radius = (round(16 * value) for value in (*centre, example.disc_diameter / 2))
            cv2.circle(disc, (x, y), radius, (255,), cv2.FILLED, shift=4)
    shape = scaled_shape(image.shape, scale)
    labels = resize(cv2.merge([disc, fov * np.uint8(255)]), shape)
    return _Source(resize(image, shape), labels, centre * scale)


def _scene(rng: Generator, source: _Source) -> Scene:
    if rng.random() < 0.6:
        centre = source.centre + rng.normal(0, 0.4 * STORED_DISC, 2)
    else:
        centre = rng.uniform(0.25, 0.75, 2) * source.image.shape[1::-1]
    zoom = float(np.exp(rng.uniform(np.log(0.42), np.log(1.3))))
    view, size = random_view(rng, centre, zoom, SCENE_SIDE, 25), (SCENE_SIDE, SCENE_SIDE)
    image = cv2.warpAffine(source.image, view, size)
    disc, field = cv2.split(cv2.warpAffine(source.labels, view, size))
    if rng.random() < 0.15:  # an aperture that cuts through the scene, perhaps through the disc
        angle, reach = rng.uniform(0, 2 * np.pi), rng.uniform(150, 260)
        x, y = SCENE_SIDE / 2 + reach * np.array([np.cos(angle), np.sin(angle)])
        field &= cv2.circle(
            field * 0, (int(x), int(y)), int(reach + rng.uniform(10, 60)), (255,), -1
        )
    if rng.random() < 0.7:
        image = other_camera(rng, other_eye(rng, image, None))
    return disc_view(image, field > 127), np.stack([disc, field], dtype=np.float32) / 255


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    disc, field = targets.unbind(1)
    found = torch.sigmoid(logits[:, 0]) * field
    dice = (2 * (found * disc).sum() + 100) / (found.sum() + (disc * field).sum() + 100)
    return binary_cross_entropy_with_logits(logits[:, 0], disc, field) + 0.3 * (1 - dice)
