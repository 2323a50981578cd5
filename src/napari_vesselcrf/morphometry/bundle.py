"""Hundreds of curves in one array, so that one call works on them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Array, Mask


@dataclass(frozen=True, eq=False)
class Bundle:
    """Curves laid end to end. Each has at least two points, as (row, column)."""

    points: Array
    counts: Array

    @classmethod
    def of(cls, lines: Sequence[Array]) -> Self:
        """From (n, 2) arrays."""
        return cls(np.concatenate([np.empty((0, 2)), *lines]), np.array(list(map(len, lines)), int))

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def firsts(self) -> Array:
        """The index of each curve's first point."""
        return self.counts.cumsum() - self.counts

    @cached_property
    def lasts(self) -> Array:
        """The index of each curve's last point."""
        return self.counts.cumsum() - 1

    @cached_property
    def owners(self) -> Array:
        """Each point's curve."""
        return np.repeat(np.arange(len(self)), self.counts)

    @cached_property
    def arc(self) -> Array:
        """A distance to each point that only grows; differences count within one curve."""
        steps = np.abs(np.diff(self.plane, prepend=0))
        steps[self.firsts] = 1
        return steps.cumsum()

    @cached_property
    def lengths(self) -> Array:
        """Of each curve."""
        return self.arc[self.lasts] - self.arc[self.firsts]

    @property
    def plane(self) -> Array:
        """The points as complex numbers, row + i·column."""
        return np.ascontiguousarray(self.points, float).view(complex)[:, 0]

    def split(self, values: Array) -> list[Array]:
        """One value for each point, as one array for each curve."""
        spans = zip(self.firsts.tolist(), self.lasts.tolist(), strict=True)
        return [values[first : last + 1] for first, last in spans]

    def sums(self, values: Array) -> Array:
        """One value for each point, added up along each curve."""
        return np.bincount(self.owners, values, len(self))

    def at(self, arc: Array) -> Array:
        """The points at these values of ``arc``."""
        if not len(arc):
            return np.empty((0, 2))
        return np.interp(arc, self.arc, self.plane).view(float).reshape(-1, 2)

    def evenly_spaced(self, step: float) -> Self:
        """The same curves, ends included, with points about ``step`` apart."""
        counts = np.maximum(2, (self.lengths / step).round().astype(int) + 1)
        arc = _places(counts) * np.repeat(self.lengths / (counts - 1), counts)
        return type(self)(self.at(arc + np.repeat(self.arc[self.firsts], counts)), counts)

    def smoothed(self, sigma: float) -> Self:
        """Without the pixel staircase, but with bends as deep and ends in the same places."""
        if not len(self):
            return self
        reach = int(5 * sigma)
        padded = self.counts + 2 * reach
        first, span = np.repeat(self.firsts, padded), np.repeat(self.counts - 1, padded)
        # Mirrored through its two ends in turn, a curve repeats itself every second span.
        places = _places(padded) - reach
        rounds, rest = np.divmod(places + span, 2 * span)
        start, rest = self.plane[first], rest - span
        extended = start + np.sign(rest) * (self.plane[first + np.abs(rest)] - start)
        extended += 2 * rounds * (self.plane[first + span] - start)
        narrow, wide = (cv2.getGaussianKernel(2 * reach + 1, s) for s in (sigma, sigma * 2**0.5))
        smooth = cv2.filter2D(extended.view(float).reshape(1, -1, 2), -1, (2 * narrow - wide).T)[0]
        return type(self)(smooth[(places >= 0) & (places <= span)], self.counts)

    def normals(self) -> Array:
        """A unit vector across its curve at each point."""
        ahead, behind = np.arange(len(self.points)) + np.array([[1], [-1]])
        ahead[self.lasts], behind[self.firsts] = self.lasts, self.firsts
        across = -1j * (self.plane[ahead] - self.plane[behind])
        return (across / np.maximum(np.abs(across), 1e-9)).view(float).reshape(-1, 2)

    def stretches(self, keep: Mask) -> tuple[Self, Array]:
        """Each unbroken run of two or more kept points as a curve, and the curve that it was in."""
        onward = keep & np.roll(keep, -1)
        onward[self.lasts] = False
        reached = np.roll(onward, 1)
        firsts, lasts = np.flatnonzero(onward & ~reached), np.flatnonzero(reached & ~onward)
        return type(self)(self.points[onward | reached], lasts - firsts + 1), self.owners[firsts]


def _places(counts: Array) -> Array:
    """0, 1, … count − 1, for each count in turn."""
    return np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)


def middle_mean(values: Array) -> float:
    """The mean of the middle half."""
    return float(middle_means(values, np.zeros(len(values), int), 1)[0])


def middle_means(values: Array, groups: Array, count: int) -> Array:
    """The mean of the middle half of each of ``count`` groups; NaN for an empty one."""
    sizes = np.bincount(groups, minlength=count)
    order, ranks = np.lexsort((values, groups)), _places(sizes)
    trim = np.repeat((sizes + 1) // 4, sizes)
    middle = order[(ranks >= trim) & (ranks < np.repeat(sizes, sizes) - trim)]
    with np.errstate(invalid="ignore"):
        return np.bincount(groups[middle], values[middle], count) / (sizes - 2 * ((sizes + 1) // 4))
