"""The blur that all the vessels of a photograph share.

One profile cannot tell a wider vessel from a softer picture, but many can. Astigmatism and
movement blur one direction more than another, so the blur may vary with a vessel's direction.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from napari_vesselcrf.anatomy.calibre.band import ROUNDEST
from napari_vesselcrf.anatomy.calibre.profiles import KNOWN, Fits, Profiles, fit_profiles
from napari_vesselcrf.core.arrays import Array

USUAL_BLUR = 0.008  # disc diameters
USUAL_ROUNDNESS, USUAL_STREAKS = 0.65, (0.09, 0.15)  # of veins and of arteries
STREAK_SPREAD = 0.035  # from place to place
# The fall in the log residual from which another shape starts to count, and counts wholly.
PLAINLY_BETTER = (0.15, 0.23)
PLAINLY_FLAT = (0.2, 0.33)  # roundness; the tails of real profiles keep theirs above this
SHAPE_PROFILES = 64
ROUNDS = 7
# The terms. The last two are for the blur's direction.
LOG_BLUR, ROUNDNESS, VEIN_STREAK, ARTERY_STREAK, UPRIGHT, DIAGONAL = range(6)
_LOWEST, _HIGHEST = np.array([-9, 0, 0, 0, -1, -1]), np.array([9, ROUNDEST, 0.4, 0.4, 1, 1])
WORST_MISFIT = 0.15


@dataclass(frozen=True, eq=False)
class Optics:
    """How a photograph shows its vessels."""

    terms: Array

    @classmethod
    def usual(cls, blur: float) -> "Optics":
        """The same ``blur``, in pixels, in every direction."""
        return cls(np.array([np.log(blur), USUAL_ROUNDNESS, *USUAL_STREAKS, 0, 0]))

    @property
    def blur(self) -> float:
        """The standard deviation of a Gaussian, in pixels."""
        return float(np.exp(self.terms[LOG_BLUR]))

    def fit(self, profiles: Profiles) -> Fits:
        """The profiles' widths without this blur."""
        return fit_profiles(
            profiles,
            _design(profiles) @ self.terms,
            np.array([KNOWN, KNOWN, STREAK_SPREAD]),
        )


class _Prior(NamedTuple):
    between: Array  # how far each term differs between photographs
    within: Array  # and the blur, the roundness and the streak from place to place


_ANY_SHAPE = _Prior(np.array([2, 0.3, 0.12, 0.12, 0.05, 0.05]), np.array([0.2, 0.1, 0.06]))
_THIS_SHAPE = _Prior(
    np.array([2, KNOWN, KNOWN, KNOWN, 0.05, 0.05]), np.array([0.2, KNOWN, STREAK_SPREAD])
)
_PLAIN_SHAPE = np.array([0.5, 0, 0, 0, 0])


def estimate_optics(profiles: Profiles, start: Optics) -> Optics:
    """The blur, and the shape of the vessels that it blurred.

    Shape and blur trade against each other. Real profiles have long tails, which ask for an ever
    rounder band and stronger streak and would make widths wander from shot to shot; so the shape
    stops at the usual one, unless the vessels plainly have another.
    """
    few = profiles[:: 1 + len(profiles) // (SHAPE_PROFILES + 1)]
    other = _pulled(few, np.append(start.terms[LOG_BLUR], _PLAIN_SHAPE), _ANY_SHAPE)
    capped = np.minimum(other.terms[:UPRIGHT], [np.inf, USUAL_ROUNDNESS, *USUAL_STREAKS])
    capped[ROUNDNESS] = USUAL_ROUNDNESS
    usual = _pulled(profiles, np.append(capped, [0, 0]), _THIS_SHAPE)
    before, after = (fits.misfit * fits.depth + 1e-9 for fits in (usual.fit(few), other.fit(few)))
    share = max(
        np.interp(np.median(np.log(before / after)), PLAINLY_BETTER, (0, 1)),
        np.interp(other.terms[ROUNDNESS], PLAINLY_FLAT, (1, 0)),
    )
    return Optics(usual.terms + share * (other.terms - usual.terms))


def _pulled(profiles: Profiles, start: Array, prior: _Prior) -> Optics:
    """Let each profile pull on the shared terms, as hard as it is sure of its own."""
    design, terms, (spread, local) = _design(profiles), start, prior
    for _ in range(ROUNDS):
        expected = design @ terms
        fits = fit_profiles(profiles, expected, local)
        sound = design * (fits.misfit < WORST_MISFIT)[:, None, None] / local[:, None]
        pull = ((fits.optics - expected) / local).clip(-2.5, 2.5)
        firmness = 1.01 * np.eye(3) - fits.optics_covariance / np.outer(local, local)
        curvature = (sound.mT @ firmness @ sound).sum(axis=0) + np.diag(spread**-2)
        gradient = np.einsum("nk,nki->i", pull, sound) + (start - terms) / spread**2
        step = np.linalg.solve(curvature, gradient)
        before, terms = (
            terms,
            np.clip(terms + step / max(1, abs(step[LOG_BLUR]) / 0.6), _LOWEST, _HIGHEST),
        )
        if np.abs(terms - before).max() < 0.015:
            break
    return Optics(terms)


def _design(profiles: Profiles) -> Array:
    """(profiles, 3, terms): from the shared terms to each profile's blur, roundness and streak."""
    twice = (profiles.normals @ [1, 1j]) ** 2
    design = np.tile(np.eye(3, len(_LOWEST)), (len(profiles), 1, 1))
    blur, _, streak = design.swapaxes(0, 1)
    streak[:, VEIN_STREAK], streak[:, ARTERY_STREAK] = 1 - profiles.artery, profiles.artery
    blur[:, UPRIGHT], blur[:, DIAGONAL] = twice.real, twice.imag
    return design
