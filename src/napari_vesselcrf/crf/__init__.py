"""The fully connected CRF with two labels (Krähenbühl and Koltun 2011).

With s = ±1 for the labels, the energy is  −½ Σᵢ uᵢsᵢ + w Σᵢ<ⱼ Kᵢⱼ [sᵢ ≠ sⱼ].  K is a Gaussian
kernel over position and one feature, divided by the square roots of its row and column sums.
"""

from typing import Literal

import numpy as np
from pydantic import Field

from napari_vesselcrf.core.arrays import Plane
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.values import Frozen
from napari_vesselcrf.crf.kernel import Kernel
from napari_vesselcrf.crf.mean_field import mean_field
from napari_vesselcrf.crf.reference import with_pydensecrf

Engine = Literal["builtin", "pydensecrf"]
FEATURE_RANGE = (-6, 18)  # in units of θf; rare extremes would only make the grid larger


class Crf(Frozen):
    """The settings of the pairwise term, and of inference."""

    weight: float = Field(ge=0)
    theta_p: float = Field(ge=1, description="Reach, in working pixels")
    theta_f: float = Field(gt=0, description="Tolerance, in units of the pairwise feature")
    iterations: int = Field(default=10, ge=1, le=100)

    def levels(self, feature: Plane) -> Plane:
        """The pairwise feature in units of θf."""
        return np.clip(feature / np.float32(self.theta_f), *FEATURE_RANGE)

    def solve(self, score: Plane, feature: Plane, engine: Engine = "builtin") -> Plane:
        """The log-odds of vessel after inference, from the unary log-odds ``score``."""
        if engine == "pydensecrf":
            levels = self.levels(feature)
            return with_pydensecrf(score, levels, self.theta_p, self.weight, self.iterations)
        if engine != "builtin":
            raise VesselError(f"There is no CRF engine '{engine}'; use builtin or pydensecrf.")
        if self.weight == 0:
            return score
        kernel = Kernel(self.levels(feature), self.theta_p)
        return mean_field(score, kernel, self.weight, self.iterations)
