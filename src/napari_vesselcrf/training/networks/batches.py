"""Batches of patches from a rolling pool of scenes, because augmenting costs more than cropping."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from napari_vesselcrf.core.arrays import Array

POOL = 80


class Lesson(NamedTuple):
    """What a network is shown, and what it should answer."""

    inputs: Array  # (channels, side, side)
    targets: Array  # (planes, side, side); the first is the field of view
    style: int = 0  # whose way of labelling the targets follow


class Batch(NamedTuple):
    """Lessons, stacked."""

    inputs: Tensor
    targets: Tensor
    styles: Tensor


def batches(
    rng: Generator, new_lesson: Callable[[], Lesson], *, size: int, side: int, reuse: float
) -> Iterator[Batch]:
    """Batches of ``size`` patches; each lesson gives about ``reuse`` of them."""
    pool, owed = [new_lesson() for _ in range(POOL // 4)], 0.0
    while True:
        owed += size / reuse
        while owed >= 1:
            pool, owed = [*pool[1 - POOL :], new_lesson()], owed - 1
        patches = [_patch(rng, pool[index], side) for index in rng.integers(len(pool), size=size)]
        inputs, targets, styles = (
            torch.from_numpy(np.stack(p)) for p in zip(*patches, strict=True)
        )
        yield Batch(inputs.contiguous(memory_format=torch.channels_last), targets, styles)


def _patch(rng: Generator, lesson: Lesson, side: int) -> Lesson:
    for _ in range(10):
        top, left = rng.integers(lesson.inputs.shape[1] - side + 1, size=2)
        inputs, targets = (part[:, top : top + side, left : left + side] for part in lesson[:2])
        if targets[0, ::16, ::16].mean() > 0.35:
            break
    axes = tuple(axis for axis in (1, 2) if rng.random() < 0.5)
    gain = np.float32(np.exp(rng.normal(0, 0.12)))
    return Lesson(np.flip(inputs, axes) * gain, np.flip(targets, axes), lesson.style)
