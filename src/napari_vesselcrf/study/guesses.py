"""First guesses at an alignment, from places where the pattern of vessels looks the same."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Array, resize, scaled_shape
from napari_vesselcrf.study.centrelines import WORKING_DISC, Centrelines

# Lengths are in disc diameters.
SHRINK = 3  # from the centrelines' working size
PATTERN_WIDTH = 1.5
SPACINGS = (0.1, 0.2)  # of the places described in the first photograph and in the second
SIZE_ERRORS = (1, 1.3, 1 / 1.3)  # tried in turn, for a disc that was misjudged or is out of view
MATCHES = 400
SLIDE, STRETCH, TURN = 0.2, 0.2, 0.3  # two matches agree within these: DD, per DD, and radians
FEWEST_AGREEING = 5
GUESSES = 3  # at each size


class Guess(NamedTuple):
    """Roughly corresponding (n, 2) points."""

    first: Array
    second: Array


class _Places(NamedTuple):
    points: Array  # row + i column
    normals: Array  # likewise
    patterns: Array  # (n, 4, 4, 8)


def guesses(first: Centrelines, second: Centrelines) -> Iterator[Guess]:
    """Groups of matches that agree on a shift and a turn, the largest first."""
    ours = _described(first, SPACINGS[0], 1)
    # A vessel's normal may point either way.
    reversed_patterns = ours.patterns[:, ::-1, ::-1, np.roll(np.arange(8), 4)]
    patterns = np.concatenate([ours.patterns, reversed_patterns]).reshape(-1, 128)
    points, normals = np.tile(ours.points, 2), np.concatenate([ours.normals, -ours.normals])
    for error in SIZE_ERRORS:
        theirs = _described(second, SPACINGS[1], error)
        likeness = theirs.patterns.reshape(-1, 128) @ patterns.T
        # A plain stretch of vessel is like many others, which tells nothing.
        likeness -= 0.5 * likeness.max(axis=0)
        kept = np.argsort(-likeness.max(axis=1))[:MATCHES]
        partners = likeness[kept].argmax(axis=1)
        here, there = points[partners], theirs.points[kept]
        turns = normals[partners] / theirs.normals[kept]
        scale = first.disc_diameter / (second.disc_diameter * error)
        apart = (here - here[:, None]) / first.disc_diameter
        expected = (there - there[:, None]) * turns[:, None] * scale / first.disc_diameter
        agree = np.abs(apart - expected) < SLIDE + STRETCH * np.abs(apart)
        agree &= np.abs(turns - turns[:, None]) < TURN
        for _ in range(GUESSES):
            group = agree[agree.sum(axis=1).argmax()].copy()
            if group.sum() < FEWEST_AGREEING:
                break
            yield Guess(*(np.column_stack([z.real, z.imag])[group] for z in (here, there)))
            agree[group] = agree[:, group] = False


def _described(lines: Centrelines, spacing: float, size: float) -> _Places:
    """SIFT's descriptors, of the mask rather than the photograph, along the centrelines."""
    cells = (lines.points // (spacing * lines.disc_diameter)) @ [1, 1j]
    chosen = np.unique(cells, return_index=True)[1]
    points, normals = lines.points[chosen], lines.normals[chosen] @ [1, 1j]
    small = resize(lines.coverage, scaled_shape(lines.coverage.shape, 1 / SHRINK))
    at = (lines.frame.to_working(points) + 0.5) * np.divide(small.shape, lines.coverage.shape) - 0.5
    side = size * PATTERN_WIDTH * WORKING_DISC / SHRINK / 6  # SIFT's window is six sizes wide
    keys = [
        cv2.KeyPoint(column, row, side, (90 - degrees) % 360)
        for (row, column), degrees in zip(at, np.angle(normals, deg=True), strict=True)
    ]
    picture = (255 * np.sqrt(small.clip(0, 1))).astype(np.uint8)
    patterns = np.sqrt(cv2.SIFT_create(sigma=1).compute(picture, keys)[1])
    patterns -= patterns.mean(axis=0)
    patterns /= np.linalg.norm(patterns, axis=1, keepdims=True) + 1e-6
    return _Places(points @ [1, 1j], normals, patterns.reshape(-1, 4, 4, 8))
