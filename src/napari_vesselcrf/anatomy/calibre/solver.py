"""Fit blurred dark bands, each with a bright central streak, to cross-profiles.

Every term has a Gaussian prior, so a term that the profile cannot settle, such as the streak of a
blurred artery, stays at its usual value. The noise is taken from each profile's own residual.
Distances are in units of the vessel's rough width.
"""

import math

import numpy as np

from napari_vesselcrf.anatomy.calibre.band import FARTHEST, ROUNDEST
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.kernels import kernel

LEVEL, SLOPE, LOG_BLUR, ROUNDNESS = range(4)
SHARED = 4
AREA, CENTRE, LOG_WIDTH, STREAK, STREAK_SHIFT, LOG_STREAK_SPREAD = range(6)  # for each band
PER_BAND = 6
REPORTED = (LOG_BLUR, ROUNDNESS, SHARED + STREAK, SHARED + LOG_WIDTH)
STREAK_SPREAD = 0.11  # of the width, before the blur
INDEPENDENT = 16.0  # samples of a profile, whose errors are the retina's own smooth texture
_LEAST_ERROR = 1e-5
_MOST_STEPS = 25


@kernel
def _look_up(
    table: Array, roundness: float, softness: float, out: Array
) -> None:  # fmt: skip
    """The band at every distance, and its slopes in roundness and in softness."""
    rounds, softs = (table.shape[0] - 1) / ROUNDEST, table.shape[1] - 1
    i, j = min(int(roundness * rounds), table.shape[0] - 2), min(int(softness * softs), softs - 1)
    a, b = roundness * rounds - i, softness * softs - j
    for k in range(table.shape[2]):
        flat_rise = table[i, j + 1, k] - table[i, j, k]
        round_rise = table[i + 1, j + 1, k] - table[i + 1, j, k]
        flat, rounded = table[i, j, k] + b * flat_rise, table[i + 1, j, k] + b * round_rise
        out[0, k] = flat + a * (rounded - flat)
        out[1, k] = (rounded - flat) * rounds
        out[2, k] = (flat_rise + a * (round_rise - flat_rise)) * softs


@kernel
def _model(
    table: Array, positions: Array, terms: Array, values: Array, slopes: Array, band: Array
) -> None:
    """Fill ``values``, and ``slopes`` with their derivative by each term."""
    blur, steps = math.exp(terms[LOG_BLUR]), (table.shape[2] - 1) / FARTHEST
    for n in range(len(positions)):
        values[n] = terms[LEVEL] + terms[SLOPE] * positions[n]
        slopes[LEVEL, n], slopes[SLOPE, n] = 1, positions[n]
        slopes[LOG_BLUR, n] = slopes[ROUNDNESS, n] = 0
    for first in range(SHARED, len(terms), PER_BAND):
        area, streak = terms[first + AREA], terms[first + STREAK]
        width = math.exp(terms[first + LOG_WIDTH])
        unit = blur + width / 2
        share = blur / unit
        _look_up(table, terms[ROUNDNESS], math.sqrt(share), band)
        softening = 0.5 * math.sqrt(share) * (1 - share)
        variance = (STREAK_SPREAD * width) ** 2 + blur**2
        spread = math.sqrt(variance) * math.exp(terms[first + LOG_STREAK_SPREAD])
        for n in range(len(positions)):
            x = positions[n] - terms[first + CENTRE]
            place = min(abs(x) / unit * steps, table.shape[2] - 1.001)
            k = int(place)
            rise = band[0, k + 1] - band[0, k]
            dark = (band[0, k] + (place - k) * rise) / unit
            by_unit = -dark - place * rise / unit
            by_softness = band[2, k] * softening / unit
            z = (x - terms[first + STREAK_SHIFT] * width) / spread
            bright = math.exp(-0.5 * z * z) / (2.5066283 * spread) if abs(z) < 4 else 0.0
            by_shift, by_spread = streak * bright * z / spread, streak * bright * (z * z - 1)
            values[n] -= area * (dark - streak * bright)
            slopes[LOG_BLUR, n] -= area * (
                by_unit * share + by_softness - by_spread * blur**2 / variance
            )
            slopes[ROUNDNESS, n] -= area * band[1, k] / unit
            slopes[first + AREA, n] = streak * bright - dark
            slopes[first + CENTRE, n] = area * (np.sign(x) * rise * steps / unit**2 + by_shift)
            slopes[first + LOG_WIDTH, n] = -area * (
                by_unit * (1 - share) - by_softness - by_spread * (1 - blur**2 / variance)
            )
            slopes[first + STREAK, n] = area * bright
            slopes[first + STREAK_SHIFT, n] = area * by_shift * width
            slopes[first + LOG_STREAK_SPREAD, n] = area * by_spread


@kernel
def _solve(matrix: Array, vector: Array) -> Array:
    """Gaussian elimination without pivots, which a positive definite matrix does not need."""
    a, x, size = matrix.copy(), vector.copy(), len(vector)
    for i in range(size):
        for j in range(i + 1, size):
            factor = a[i, j] / a[i, i]
            x[j] -= factor * x[i]
            for k in range(j, size):
                a[j, k] -= factor * a[i, k]
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size):
            x[i] -= a[i, j] * x[j]
        x[i] /= a[i, i]
    return x


@kernel
def _fit_one(
    table: Array, positions: Array, profile: Array, prior: Array, terms: Array, out: Array,
    fitted: Array,
) -> float:  # fmt: skip
    """Levenberg–Marquardt. Returns the cost, and leaves the covariance in ``out``."""
    size, count = len(terms), len(positions)
    means, precisions, lowest, highest = prior[0], prior[1], prior[2], prior[3]
    values, slopes, band = np.empty(count), np.empty((size, count)), np.empty((3, table.shape[2]))
    curvature, gradient, trial = np.eye(size), np.zeros(size), terms[:size].copy()
    best, damping = 1e30, 0.02
    for _ in range(_MOST_STEPS):
        _model(table, positions, trial, values, slopes, band)
        error, cost = _LEAST_ERROR * count, 0.0
        for n in range(count):
            error += (profile[n] - values[n]) ** 2
        for i in range(size):
            cost += precisions[i] * (trial[i] - means[i]) ** 2
        cost += INDEPENDENT * math.log(error)
        if cost < best:
            settled, best, damping = best - cost < 0.02, cost, damping / 5
            for n in range(count):
                fitted[n] = values[n]
            for i in range(size):
                terms[i], pull = trial[i], 0.0
                for n in range(count):
                    pull += slopes[i, n] * (profile[n] - values[n])
                gradient[i] = pull * INDEPENDENT / error + precisions[i] * (means[i] - terms[i])
                for j in range(i, size):
                    product = 0.0
                    for n in range(count):
                        product += slopes[i, n] * slopes[j, n]
                    curvature[i, j] = product * INDEPENDENT / error
                curvature[i, i] += precisions[i]
            if settled:
                break
        elif damping > 20:
            break
        else:
            damping = 8 * damping + 0.005
        damped = curvature.copy()
        for i in range(size):
            # A term pressed against its bound is held, or clipping would spoil the others' steps.
            pressed = terms[i] >= highest[i] if gradient[i] > 0 else terms[i] <= lowest[i]
            damped[i, i] *= 1e6 if pressed else 1 + damping
        step = _solve(damped, gradient)
        for i in range(size):
            trial[i] = min(max(terms[i] + step[i], lowest[i]), highest[i])
    for i, term in enumerate(REPORTED):
        unit = np.zeros(size)
        unit[term] = 1
        column = _solve(curvature, unit)
        for j, other in enumerate(REPORTED):
            out[i, j] = column[other]
    return best


@kernel
def fit(
    table: Array, positions: Array, profiles: Array, priors: Array, terms: Array, bands: Array
) -> tuple[Array, Array, Array]:
    """Improve ``terms`` in place.

    Parameters
    ----------
    table : from ``band_table``
    positions, profiles : (profiles, samples)
    priors : (profiles, 4, terms): means, precisions, and lower and upper bounds
    terms : (profiles, terms)
    bands : (profiles,), how many bands each has

    Returns
    -------
    costs : minus twice the log posterior
    covariances : (profiles, 4, 4), of the ``REPORTED`` terms
    fitted : like ``profiles``
    """
    costs, fitted = np.empty(len(terms)), np.empty_like(profiles)
    covariances = np.empty((len(terms), len(REPORTED), len(REPORTED)))
    for i in range(len(terms)):
        used = terms[i, : SHARED + PER_BAND * bands[i]]
        costs[i] = _fit_one(
            table, positions[i], profiles[i], priors[i], used, covariances[i], fitted[i]
        )
    return costs, covariances, fitted
