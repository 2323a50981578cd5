"""A smooth, invertible map from one photograph of a retina to another."""

from dataclasses import dataclass

import numpy as np

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.curves import turned

_POWERS = np.array([(down, order - down) for order in range(4) for down in range(order, -1, -1)])
ORDERS = _POWERS.sum(axis=1)
BENDS_WITHIN = 1.2  # radii; farther out the bend is held, since a polynomial would fold
_INVERSE_STEPS, _CLOSE_ENOUGH = 40, 1e-4


@dataclass(frozen=True, eq=False)
class Warp:
    """A cubic in the position within a circle.

    Two views of a sphere differ by a quadratic (Can et al. 2002), which includes any squeezing of
    the picture; the cubic terms take up the lens's distortion.
    """

    centre: Array
    radius: float
    coefficients: Array  # (terms, 2)

    def terms(self, points: Array) -> Array:
        """(n, terms): what the coefficients multiply at (n, 2) points."""
        at = (points - self.centre) / self.radius
        held = at / np.maximum(1, np.hypot(at[:, :1], at[:, 1:]) / BENDS_WITHIN)
        powers = np.stack([np.ones_like(held), held, held * held, held * held * held])
        terms = (powers[_POWERS[:, 0], :, 0] * powers[_POWERS[:, 1], :, 1]).T
        terms[:, 1:3] = at
        return terms

    def __call__(self, points: Array) -> Array:
        """Where (n, 2) points go."""
        return self.terms(points) @ self.coefficients

    def inverse(self, points: Array) -> Array:
        """Where (n, 2) points came from."""
        back = self.radius * np.linalg.inv(self.coefficients[1:3])
        found = self.centre + (points - self.coefficients[0]) @ back
        for _ in range(_INVERSE_STEPS):
            step = (points - self(found)) @ back
            found += step
            if not (np.abs(step) > _CLOSE_ENOUGH).any():
                break
        return found

    def across(self, points: Array, normals: Array) -> tuple[Array, Array]:
        """The unit normals of curves once they are mapped, and how much wider a band becomes."""
        tangents = turned(normals)
        along, over = (self(points + v / 2) - self(points - v / 2) for v in (tangents, normals))
        mapped = -turned(along) / np.hypot(along[:, :1], along[:, 1:])
        return mapped, (over * mapped).sum(axis=1)
