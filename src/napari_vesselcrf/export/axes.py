"""Scales for the small charts that our pages draw as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from napari_vesselcrf.core.arrays import Array

_MARGIN = 0.06  # of the range, at each end
_MOST_TICKS = 5


@dataclass(frozen=True)
class Axis:
    """Values from ``low`` to ``high``, drawn from ``start`` to ``end``."""

    low: float
    high: float
    start: float
    end: float

    @classmethod
    def around(cls, values: Array | Sequence[float], start: float, end: float) -> Self:
        """With room for all of ``values``, even if they are equal."""
        low, high = float(np.min(values)), float(np.max(values))
        margin = _MARGIN * ((high - low) or abs(high) or 1)
        return cls(low - margin, high + margin, start, end)

    def place(self, values: ArrayLike) -> Array:
        """Where values are drawn."""
        return np.interp(np.asarray(values), (self.low, self.high), (self.start, self.end)).round(1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """The places and the labels of a few round values."""
        least = (self.high - self.low) / _MOST_TICKS
        decade = 10.0 ** math.floor(math.log10(least))
        step = next(decade * factor for factor in (1, 2, 5, 10) if decade * factor >= least)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(float(self.place(count * step)), f"{count * step:g}") for count in counts]
