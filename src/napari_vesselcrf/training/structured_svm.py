"""One-slack cutting-plane structured SVM through the CRF (Joachims et al. 2009).

The weight vector is (unary weights, bias, pairwise weight). Sums are per pixel of the field.
"""

import numpy as np
from scipy.optimize import LinearConstraint, minimize

from napari_vesselcrf.core.arrays import Array, Mask, Plane
from napari_vesselcrf.crf import Crf
from napari_vesselcrf.crf.kernel import Kernel
from napari_vesselcrf.crf.mean_field import mean_field

MARGIN = 3.0  # log-odds per wrong pixel; at 1, mean-field beliefs are too soft to stand for MAP
TOLERANCE = 0.003  # of the slack
MAX_PLANES = 250


class StructuredSvm:
    """Keeps its cutting planes, which hold for every C, so that later fits start warm."""

    def __init__(self, maps: Array, pairwise: Plane, truth: Mask, fov: Mask, crf: Crf) -> None:
        self._maps = np.concatenate([maps * fov, fov[None]], dtype=np.float32).reshape(-1, fov.size)
        self._fov, self._pixels, self._iterations = fov, np.count_nonzero(fov), crf.iterations
        self._kernel = Kernel(crf.levels(pairwise), crf.theta_p)
        self._truth = np.where(truth & fov, 1, -1).astype(np.float32)
        self._truth_smoothness = self._smoothness(self._truth)
        self._augmentation = np.where(fov, -MARGIN * self._truth, -30).astype(np.float32)
        self._planes: list[Array] = []
        self._losses: list[float] = []

    def fit(self, c: float) -> Array:
        """Minimise ½|w|² + Cξ, with a pairwise weight that is never negative."""
        weights = np.zeros(len(self._maps) + 1)
        for _ in range(MAX_PLANES):
            weights, slack = self._solve_working_set(c, weights)
            plane, loss = self._most_violated(weights)
            if loss - plane @ weights <= slack * (1 + TOLERANCE) + 1e-6:
                break
            self._planes.append(plane)
            self._losses.append(loss)
        return weights

    def _most_violated(self, weights: Array) -> tuple[Array, float]:
        score = (weights[:-1].astype(np.float32) @ self._maps).reshape(self._fov.shape)
        log_odds = mean_field(
            score + self._augmentation, self._kernel, float(weights[-1]), self._iterations
        )
        found = np.where((log_odds > 0) & self._fov, np.float32(1), np.float32(-1))
        errors = (self._truth - found).ravel() / 2
        plane = np.append(self._maps @ errors, self._truth_smoothness - self._smoothness(found))
        return plane / self._pixels, MARGIN * np.count_nonzero(errors) / self._pixels

    def _smoothness(self, signs: Plane) -> float:
        """Minus the Potts energy, up to a constant."""
        return float((signs * self._kernel.apply(signs)).sum(dtype=np.float64) / 4)

    def _solve_working_set(self, c: float, start: Array) -> tuple[Array, float]:
        if not self._planes:
            return start, 0.0
        planes, losses = np.array(self._planes), np.array(self._losses)

        def slack(weights: Array) -> float:
            return max(0.0, float((losses - planes @ weights).max()))

        solution = minimize(
            lambda x: (0.5 * x[:-1] @ x[:-1] / c + x[-1], np.append(x[:-1] / c, 1)),
            np.append(start, slack(start)),
            jac=True,
            method="SLSQP",
            bounds=[(None, None)] * (len(start) - 1) + [(0, None)] * 2,
            constraints=LinearConstraint(np.column_stack([planes, np.ones(len(planes))]), losses),
            options={"ftol": 1e-10, "maxiter": 300},
        )
        return solution.x[:-1], slack(solution.x[:-1])
