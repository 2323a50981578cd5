"""The central reflex in each profile, as it would be without the photograph's blur."""

import numpy as np
from scipy.special import beta

from napari_vesselcrf.anatomy.calibre.profiles import KNOWN, Profiles, fit_profiles
from napari_vesselcrf.anatomy.calibre.solver import STREAK_SPREAD
from napari_vesselcrf.core.arrays import Array

# A calibre repeats best with the streak held near its usual size. Here it is let go, from one
# start for both classes, so that a vessel's class cannot decide its reflex.
START, SHARE_SLACK, WIDTH_SLACK = 0.12, 0.1, 2.5
HALF_HEIGHT_WIDTH = 2.355  # of a Gaussian, in standard deviations


def fit_streaks(profiles: Profiles, optics: Array) -> Array:
    """(profiles, 2): the streak's height over the vessel's depth, and its width over the calibre.

    ``optics`` is (profiles, 3), as the fit of their calibres left it.
    """
    if not len(profiles):
        return np.empty((0, 2))
    start = np.column_stack([optics[:, :2], np.full(len(profiles), START)])
    fits = fit_profiles(profiles, start, np.array([KNOWN, KNOWN, SHARE_SLACK]), WIDTH_SLACK)
    log_blur, roundness, share = fits.optics.T
    seen, blur = fits.streak_spread / fits.width, np.exp(log_blur) / fits.width
    # A streak that looks hardly wider than the blur would be deblurred to an endless spike.
    in_proportion = STREAK_SPREAD * seen / np.hypot(STREAK_SPREAD, blur)
    spread = np.sqrt(np.maximum(seen**2 - blur**2, in_proportion**2))
    height = share * _band_area(roundness**2) / (np.sqrt(2 * np.pi) * spread)
    return np.column_stack([height, HALF_HEIGHT_WIDTH * spread])


def _band_area(power: Array) -> Array:
    """Of (1 − (x/r)²)^power, when it is 1 wide at half depth."""
    power = np.maximum(power, 1e-3)
    return 0.5 * beta(0.5, power + 1) / np.sqrt(1 - 0.5 ** (1 / power))
