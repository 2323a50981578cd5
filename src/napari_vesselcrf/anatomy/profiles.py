"""The width of a vessel from its cross-profile, for many profiles at once.

A profile is modelled as a blurred dark band, plus a bright Gaussian streak where that fits
clearly better, on a sloping background. The width is the band's full width at half depth, so the
streak cannot bias it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import erf

from napari_vesselcrf.core.arrays import Array, Plane, sample

REACH = 1.6  # in rough widths, on each side of the centre
POSITIONS = np.linspace(-REACH, REACH, 65)
_ALONG = np.linspace(-0.5, 0.5, 9)
# Level, slope, depth, centre, half width, blur, streak height, streak width, streak offset, dome.
_LOWEST = np.array([-9, -9, 0.2, -0.6, 0.12, 0.02, 0, 0.04, -0.12, 0])
_HIGHEST = np.array([9, 9, 6, 0.6, 1.0, 0.8, 3, 0.2, 0.12, 2.0])
CLEARLY_BETTER = 0.7  # share of the squared error that the streak must get below
ROUNDER = 0.95  # likewise for a rounded band under a streak
_PLAIN = 6  # terms without the streak


@dataclass(frozen=True)
class Fits:
    """One row for each profile. Lengths are in pixels, from the point that was given."""

    width: Array
    offset: Array  # of the vessel's centre, along the normal
    depth: Array  # grey levels
    misfit: Array  # root mean square residual over depth
    profile: Array
    fitted: Array


def cross_profiles(
    green: Plane, centres: Array, normals: Array, across: Array, length: Array
) -> Array:
    """Grey levels at distances ``across`` each normal, averaged over ``length`` of vessel."""
    tangents = normals[:, ::-1] * [1, -1] * length[:, None]
    line = (centres[:, None] + across[..., None] * normals[:, None]).astype(np.float32)
    points = line[:, None] + (_ALONG[:, None] * tangents[:, None]).astype(np.float32)[:, :, None]
    values = sample(green, points.reshape(-1, across.shape[1], 2))
    return values.reshape(len(centres), len(_ALONG), -1).mean(axis=1)


def fit_widths(green: Plane, centres: Array, normals: Array, rough_widths: Array) -> Fits:
    """Fit the vessel at each centre, given a unit normal and a width good to about 40%."""
    across = POSITIONS * rough_widths[:, None]
    profile = cross_profiles(green, centres, normals, across, np.maximum(1.5 * rough_widths, 9))
    used = _own_vessel(profile)
    floor = profile[:, np.abs(POSITIONS) <= 0.5].min(axis=1, keepdims=True)
    level = np.where(used, profile, floor).max(axis=1, keepdims=True)
    contrast = np.maximum(level - floor, 1e-3)
    observed = (profile - level) / contrast
    start = np.tile([0, 0, 1, 0, 0.5, 0.15, 0, 0.12, 0.0, 0.0], (len(profile), 1))
    plain, plain_error = _least_squares(observed, used, start, _PLAIN)
    start = plain.copy()
    start[:, 2] *= 1.15
    start[:, 6] = 0.3
    streaked, streaked_error = _least_squares(observed, used, start, _PLAIN + 3)
    better = streaked_error < CLEARLY_BETTER * plain_error
    terms = np.where(better[:, None], streaked, plain)
    error = np.where(better, streaked_error, plain_error)
    if better.any():  # a streak hides how rounded the band is, and a flat band would be too wide
        domed, domed_error = _least_squares(
            observed[better], used[better], terms[better], _PLAIN + 4
        )
        rounder = domed_error < ROUNDER * error[better]
        chosen = np.flatnonzero(better)[rounder]
        terms[chosen], error[chosen] = domed[rounder], domed_error[rounder]
    half_width, peak = _half_width_at_half_depth(*terms.T[[4, 5, 9]])
    depth = terms[:, 2] * peak
    return Fits(
        width=2 * half_width * rough_widths,
        offset=terms[:, 3] * rough_widths,
        depth=depth * contrast[:, 0],
        misfit=np.sqrt(error / used.sum(axis=1)) / depth,
        profile=profile,
        fitted=np.where(used, _model(terms)[0] * contrast + level, np.nan),
    )


def _own_vessel(profile: Array) -> Array:
    """Each side is used up to the crest before the next vessel, if there is one."""
    middle = len(POSITIONS) // 2
    inner = int(np.searchsorted(POSITIONS[middle:], 0.4))  # clear of any central streak
    floor = profile[:, middle - inner : middle + inner + 1].min(axis=1, keepdims=True)
    ends = []
    for side in (profile[:, middle + inner :], profile[:, middle - inner :: -1]):
        crest = np.maximum.accumulate(side, axis=1)
        depth = crest[:, -1:] - floor
        falls = (crest - side > 0.25 * depth) & (crest - floor > 0.5 * depth)
        before_fall = np.where(falls.cumsum(axis=1) == 0, side, -np.inf)
        ends.append(inner + np.where(falls.any(axis=1), before_fall.argmax(axis=1), middle))
    steps = np.arange(len(POSITIONS)) - middle
    return (steps <= ends[0][:, None]) & (-steps <= ends[1][:, None])


def _band(x: Array, half: Array, blur: Array) -> Array:
    return 0.5 * (erf((x + half) / (np.sqrt(2) * blur)) - erf((x - half) / (np.sqrt(2) * blur)))


def _model(terms: Array) -> tuple[Array, Array]:
    """The modelled profiles, and their derivatives as (profiles, terms, positions)."""
    level, slope, depth, centre, half, blur, height, spread, shift, dome = terms.T[..., None]
    x = POSITIONS - centre
    rounding = np.exp(-dome * x**2)
    band = _band(x, half, blur) * rounding
    left, right, along = (x + half) / blur, (x - half) / blur, (x - shift) / spread
    left_edge, right_edge, streak = np.exp(-0.5 * np.minimum(np.square([left, right, along]), 80))
    steepness = depth * rounding / (np.sqrt(2 * np.pi) * blur)
    streak_slope = height * streak * along / spread
    derivatives = np.broadcast_arrays(
        1.0,
        POSITIONS,
        -band,
        steepness * (left_edge - right_edge) + streak_slope - 2 * depth * band * dome * x,
        -steepness * (left_edge + right_edge),
        steepness * (left_edge * left - right_edge * right),
        streak,
        streak_slope * along,
        streak_slope,
        depth * band * x**2,
    )
    return level + slope * POSITIONS - depth * band + height * streak, np.stack(derivatives, axis=1)


def _least_squares(observed: Array, used: Array, terms: Array, free: int) -> tuple[Array, Array]:
    """Levenberg–Marquardt on all profiles together; scipy would take them one by one."""

    def evaluate(terms: Array) -> tuple[Array, Array, Array]:
        values, derivatives = _model(terms)
        residual, jacobian = (observed - values) * used, derivatives[:, :free] * used[:, None]
        return (residual**2).sum(axis=1), jacobian @ residual[..., None], jacobian @ jacobian.mT

    error, gradient, curvature = evaluate(terms)
    damping = np.full(len(terms), 0.05)
    for _ in range(14):
        # A term pressed against its bound is held, or clipping would spoil the others' steps.
        pressed = np.where(
            gradient[..., 0] > 0, *(b[:, :free] for b in (terms >= _HIGHEST, terms <= _LOWEST))
        )
        diagonal = damping[:, None] * (curvature.diagonal(axis1=1, axis2=2) + 0.01) + 1e9 * pressed
        trial = terms.copy()
        trial[:, :free] += np.linalg.solve(
            curvature + diagonal[..., None] * np.eye(free), gradient
        )[..., 0]
        trial = np.clip(trial, _LOWEST, _HIGHEST)
        outcome = evaluate(trial)
        better = outcome[0] < error
        for kept, new in zip((terms, error, gradient, curvature), (trial, *outcome), strict=True):
            kept[better] = new[better]
        damping *= np.where(better, 0.25, 6)
    return terms, error


def _half_width_at_half_depth(half: Array, blur: Array, dome: Array) -> tuple[Array, Array]:
    peak = _band(np.zeros_like(half), half, blur)
    low, high = half * 0.5, half + 1.2 * blur
    for _ in range(14):
        middle = (low + high) / 2
        inside = _band(middle, half, blur) * np.exp(-dome * middle**2) > peak / 2
        low, high = np.where(inside, middle, low), np.where(inside, high, middle)
    return (low + high) / 2, peak
