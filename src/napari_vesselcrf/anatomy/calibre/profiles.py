"""Cross-profiles of vessels, and the width that each one shows under a known blur."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import ndimage

from napari_vesselcrf.anatomy.calibre import solver
from napari_vesselcrf.anatomy.calibre.band import ROUNDEST, band_table
from napari_vesselcrf.anatomy.calibre.solver import (
    AREA,
    CENTRE,
    LEVEL,
    LOG_BLUR,
    LOG_STREAK_SPREAD,
    LOG_WIDTH,
    PER_BAND,
    REPORTED,
    SHARED,
    SLOPE,
)
from napari_vesselcrf.core.arrays import Array, Mask, Plane, sample
from napari_vesselcrf.core.curves import turned
from napari_vesselcrf.core.threads import bands, in_threads

SAMPLES = np.linspace(-1, 1, 57)
REACH = 0.9  # in rough widths, before the margin
MARGIN = 0.02  # disc diameters of background on each side
KNOWN = 1e-3  # the spread of a term that is not to be fitted
# Each term's prior mean and spread, and its bounds; lengths are in rough widths.
_SHARED_PRIORS = [(0, 9, -9, 9), (0, 9, -9, 9), (0, KNOWN, -5, 0.7), (0, KNOWN, 0, ROUNDEST)]
_BAND_PRIORS = [
    (1, 9, 0.02, 20),
    (0, 0.25, -4, 4),
    (0, 0.3, -1.6, 1.3),
    (0.07, 0.04, 0, 0.4),
    (0, 0.05, -0.15, 0.15),
    (0, 0.18, -0.9, 0.6),
]
_OPTICS = list(REPORTED[:-1])
OCCUPIED = 0.3  # share of a stretch along which a neighbour must run
SOFT_START = 0.1  # blur, in rough widths
NEIGHBOUR_DEPTH = 0.2  # of the vessel's own, for a dip beside it to be tried as another vessel
NEIGHBOUR_COST = 10.0  # by which it must then improve the fit


class Scaled(NamedTuple):
    """Profiles in rough widths, with the background at 0 and the vessel's floor at −1."""

    positions: Array
    observed: Array
    smooth: Array
    level: Array  # grey levels, of the background
    contrast: Array  # and from there to the floor


@dataclass(frozen=True, eq=False)
class Profiles:
    """One row for each place. Lengths are in pixels, and points are (row, column)."""

    centres: Array
    normals: Array
    rough_widths: Array  # good to about 40%
    positions: Array  # along the normal
    levels: Array
    occupied: Array  # where a neighbouring vessel may lie
    artery: Array  # the chance of an artery, whose streak is stronger

    @classmethod
    def along(
        cls,
        green: Plane,
        points: Array,
        normals: Array,
        rough_widths: Array,
        margin: float,
        vessels: Mask | None = None,
    ) -> Self:
        """Average across short stretches of centreline.

        Parameters
        ----------
        green : the photograph's green levels
        points, normals : (places, steps, 2), each stretch with the place in its middle
        rough_widths : (places,)
        margin : how far the profiles reach beyond the vessel's own share
        vessels : a mask, which tells a neighbour from a dark patch of background
        """
        positions = SAMPLES * (REACH * rough_widths + margin)[:, None]
        # Rows and columns come first: NumPy is slow along a last axis of two.
        starts, steps = (np.moveaxis(pairs, -1, 0)[..., None] for pairs in (points, normals))
        across = np.multiply(steps, positions[:, None], dtype=np.float32, order="C")
        across += starts

        def averaged(plane: Array, places: Array) -> Array:
            pairs = np.moveaxis(places.reshape(2, -1, len(SAMPLES)), 0, -1)
            return sample(plane, pairs).reshape(places.shape[1:]).mean(axis=1)

        occupied = np.ones(positions.shape, bool)
        if vessels is not None:
            occupied = averaged(vessels.view(np.uint8), across[:, :, ::2]) > OCCUPIED
        middle, levels = points.shape[1] // 2, averaged(green, across)
        return cls(
            points[:, middle],
            normals[:, middle],
            rough_widths,
            positions,
            levels,
            occupied,
            np.full(len(points), 0.5),
        )

    @classmethod
    def straight(
        cls, green: Plane, centres: Array, normals: Array, rough_widths: Array, margin: float
    ) -> Self:
        """Average over one and a half widths of a vessel that is taken to be straight."""
        tangents = turned(normals) * np.maximum(1.5 * rough_widths, 15)[:, None]
        points = centres[:, None] + np.linspace(-0.5, 0.5, 15)[:, None] * tangents[:, None]
        return cls.along(
            green, points, np.broadcast_to(normals[:, None], points.shape), rough_widths, margin
        )

    @cached_property
    def scaled(self) -> Scaled:
        """As the solver takes them. It is kept, because the same profiles are fitted many times."""
        positions = self.positions / self.rough_widths[:, None]
        level = np.percentile(self.levels, 85, axis=1, keepdims=True)
        floor = np.where(np.abs(positions) <= 0.5, self.levels, level).min(axis=1, keepdims=True)
        contrast = np.maximum(level - floor, 1e-3)
        observed = ((self.levels - level) / contrast).astype(float)
        return Scaled(
            positions, observed, ndimage.gaussian_filter1d(observed, 1.5), level, contrast
        )

    def __len__(self) -> int:
        return len(self.centres)

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True, eq=False)
class Fits:
    """One row for each profile. Lengths are in pixels, from the point that was given."""

    width: Array  # at half depth, without the blur or the central streak
    width_error: Array  # as a share of it
    offset: Array  # of the vessel's centre, along the normal
    depth: Array  # grey levels, as photographed
    misfit: Array  # root mean square residual over depth
    streak_spread: Array  # the central streak's standard deviation, as photographed
    optics: Array  # (profiles, 3), as given to ``fit_profiles``
    optics_covariance: Array
    fitted: Array


def fit_profiles(
    profiles: Profiles, optics: Array, optics_spread: Array, streak_slack: float = 1.0
) -> Fits:
    """Fit each vessel, together with any neighbour that the profile shows.

    Parameters
    ----------
    profiles : Profiles
    optics : (3,) or (profiles, 3)
        The log of the blur in pixels, the band's roundness, and the streak's share of its area.
    optics_spread : how far each may differ from that
    streak_slack : how many times further than usual the streak's width may differ from the usual
    """
    rough, count = profiles.rough_widths, len(profiles)
    positions, observed, smooth, level, contrast = profiles.scaled
    priors = np.tile(np.array(_SHARED_PRIORS + 3 * _BAND_PRIORS, float).T, (count, 1, 1))
    in_pixels = np.outer(np.log(rough), [1, 0, 0])
    priors[:, 0, _OPTICS], priors[:, 1, _OPTICS] = optics - in_pixels, optics_spread
    priors[:, 1, SHARED + LOG_STREAK_SPREAD] *= streak_slack
    priors[:, 1] **= -2
    priors[:, 0] = priors[:, 0].clip(priors[:, 2], priors[:, 3])
    terms = priors[:, 0].copy()
    costs, variances, fitted = _fit(positions, observed, priors, terms, np.ones(count, int))

    neighbours = _add_neighbours(positions, smooth, profiles.occupied, priors)
    if len(crowded := np.flatnonzero(neighbours)):
        softened = priors[crowded]  # sharp edges that start far apart would never find each other
        softened[:, 0, LOG_BLUR] = np.maximum(softened[:, 0, LOG_BLUR], np.log(SOFT_START))
        together = softened[:, 0].copy()
        _fit(positions[crowded], observed[crowded], softened, together, 1 + neighbours[crowded])
        together[:, LOG_BLUR] = priors[crowded, 0, LOG_BLUR]
        rows = (positions[crowded], observed[crowded], priors[crowded])
        outcome = _fit(*rows, together, 1 + neighbours[crowded])
        better = outcome[0] + NEIGHBOUR_COST * neighbours[crowded] < costs[crowded]
        for kept, new in zip((terms, variances, fitted), (together, *outcome[1:]), strict=True):
            kept[crowded[better]] = new[better]

    own = terms[:, SHARED:]
    darkness = terms[:, [LEVEL]] + terms[:, [SLOPE]] * positions - fitted
    within = np.abs(positions - own[:, [CENTRE]]) < 0.3 * np.exp(own[:, [LOG_WIDTH]]) + 0.05
    depth = np.max(darkness, axis=1, where=within, initial=1e-3)
    width, blur = np.exp(own[:, LOG_WIDTH]) * rough, np.exp(terms[:, LOG_BLUR]) * rough
    usual_streak = np.hypot(solver.STREAK_SPREAD * width, blur)
    return Fits(
        width=width,
        width_error=np.sqrt(variances[:, -1, -1]),
        offset=own[:, CENTRE] * rough,
        depth=depth * contrast[:, 0],
        misfit=np.sqrt(((observed - fitted) ** 2).mean(axis=1)) / depth,
        streak_spread=usual_streak * np.exp(own[:, LOG_STREAK_SPREAD]),
        optics=terms[:, _OPTICS] + in_pixels,
        optics_covariance=variances[:, :-1, :-1],
        fitted=fitted * contrast + level,
    )


def _add_neighbours(positions: Array, smooth: Array, occupied: Array, priors: Array) -> Array:
    """Start a further band at the darkest place on each side, if it is dark; count them."""
    own_reach = 0.62 + 1.3 * np.exp(priors[:, [0], LOG_BLUR])
    counts = np.zeros(len(smooth), int)
    for side in (-1, 1):
        outside = side * positions > np.minimum(own_reach, 0.8 * positions[:, -1:])
        candidates = np.where(outside & occupied, smooth, np.inf)
        depth = -candidates.min(axis=1)
        found = np.flatnonzero(depth > NEIGHBOUR_DEPTH)
        counts[found] += 1
        first = SHARED + PER_BAND * counts[found]
        dark = candidates[found] < -0.8 * depth[found, None]
        centre = side * np.maximum(np.mean(np.abs(positions[found]), axis=1, where=dark), 0.95)
        priors[found, 0, first + AREA], priors[found, 0, first + CENTRE] = (
            0.8 * depth[found],
            centre,
        )
        priors[found, 0, first + LOG_WIDTH] = -0.2
        priors[found, 1, first + CENTRE] = priors[found, 1, first + LOG_WIDTH] = 0.5**-2
        priors[found, 2 if side > 0 else 3, first + CENTRE] = side * 0.6
    return counts


def _fit(*rows: Array) -> tuple[Array, Array, Array]:
    """``solver.fit`` over the threads."""
    table = band_table()
    parts = in_threads(
        lambda band: solver.fit(table, *(array[slice(*band)] for array in rows)),
        bands(len(rows[0])),
    )
    costs, variances, fitted = map(np.concatenate, zip(*parts, strict=True))
    return costs, variances, fitted
