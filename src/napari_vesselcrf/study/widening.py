"""How much wider each vessel is in the second of two photographs, whatever their blurs.

Fitting each photograph by itself leaves its blur uncertain by more than a real change. But at a
matched site, the difference between the two profiles is a stretch of the vessel, plus a filter of
their mean that the whole photograph shares. The filter also acts on thin vessels, on neighbours
and on the retina's texture, none of which a stretch moves, so the two can be told apart.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import ndtr

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.study.sites import ACROSS, SAMPLE, Sites

# Lengths are in disc diameters.
SMOOTHING = 0.005
FILTER_SCALES = (0.007, 0.014, 0.028)  # of the Gaussians that make up the filter
FILTER_SPREAD, VARYING_SPREAD = 1.0, 0.3  # of their weights, and of those that vary with the site
FIELD_SCALE = 3  # over which the focus varies
REACH = (1.0, 2.5, 0.02)  # of a site's window: in widths, in blurs, and a margin
FARTHEST_SHIFT = 0.012
LEAST_MISFIT = 0.03  # of a profile's contrast; no site counts as more exact
SAMPLES_PER_ERROR = 5
ROUNDS = 5


@dataclass(frozen=True, eq=False)
class Widenings:
    """Each site's share in the equation for its vessel's stretch."""

    pull: Array
    response: Array  # of the pull to a unit of stretch
    variance: Array  # of the pull

    def pooled(self, sites: Array) -> tuple[float, float]:
        """The log of the ratio of widths over these sites, and its standard deviation."""
        response = self.response[sites].sum()
        if response <= 0:
            return 0, np.inf
        return self.pull[sites].sum() / response, np.sqrt(self.variance[sites].sum()) / response


def widenings(sites: Sites) -> Widenings:
    """Fit the filter, together with a stretch for each class; what is left is each site's own.

    Least squares would shrink a change, because noise and texture add to a profile's slope but
    do not stretch with the vessel. So the stretch is read off along a clean model of the vessel,
    as an instrumental variable, and is scaled by the real profile's response.
    """
    blur = np.sqrt((sites.blurs**2).mean() + SMOOTHING**2)
    rough = sites.rough_widths[:, None]
    reach = REACH[0] * rough + REACH[1] * blur + REACH[2]
    window = np.sqrt(np.clip((reach - np.abs(ACROSS)) / (2 * SAMPLE) + 0.5, 0, 1))
    samples = _dot(window, window)
    edge, softness = 0.425 * rough, np.hypot(blur, 0.1 * rough)  # masks run a little wide
    band = ndtr((ACROSS - edge) / softness) - ndtr((ACROSS + edge) / softness)
    profiles = _centred(gaussian_filter1d(sites.levels, SMOOTHING / SAMPLE), band)

    background = _extended([], window, window * ACROSS)
    contrast = _without(background, profiles * window)
    profiles /= np.sqrt(_dot(contrast, contrast) / samples + 1e-9)
    mean = profiles.mean(axis=0)
    with_band = _extended(background, band * window)
    band *= (_dot(with_band[-1], mean * window) / _dot(with_band[-1], band * window)).clip(0)
    # A change of exposure, haze, depth or position is no change of width.
    unwanted = _extended(background, mean * window, _slope(mean) * window)
    difference, stretch, probe, *filters = _without(
        unwanted,
        np.stack([
            (profiles[1] - profiles[0]) * window,
            _stretching(mean, blur) * window,
            _without(with_band, _stretching(band, blur) * window),
            *((gaussian_filter1d(mean, s / SAMPLE) - mean) * window for s in FILTER_SCALES),
        ]),
    )  # fmt: skip
    varying = [filters[1] * term[:, None] for term in _variations(sites)]
    classes = np.stack([sites.arteries, ~sites.arteries])[..., None]
    design, probes = (np.stack([*(c * classes), *filters, *varying], 2) for c in (stretch, probe))
    spreads = [1e3, 1e3] + [FILTER_SPREAD] * len(filters) + [VARYING_SPREAD] * len(varying)
    responses, pulls = probes.mT @ design, np.einsum("nsk,ns->nk", probes, difference)
    terms = np.zeros(len(spreads))
    for _ in range(ROUNDS):
        left = difference - design @ terms
        weights = 1 / (SAMPLES_PER_ERROR * (_dot(left, left) / samples + LEAST_MISFIT**2))[:, 0]
        response = np.tensordot(weights, responses, 1) + np.diag(np.power(spreads, -2.0))
        terms = np.linalg.solve(response, weights @ pulls)
    own = difference - design[..., 2:] @ terms[2:]
    return Widenings(*(weights * _dot(probe, other)[:, 0] for other in (own, stretch, probe)))


def _stretching(profiles: Array, blur: float) -> Array:
    """The change for each unit of log width. The blur is not stretched with the vessel."""
    return -ACROSS * _slope(profiles) - blur**2 * _slope(_slope(profiles))


def _variations(sites: Sites) -> Array:
    """Ways in which a blur can vary: over the field, and with the vessel's direction."""
    down, across = ((sites.centres - sites.centres.mean(axis=0)) / FIELD_SCALE).T
    twice = (sites.normals @ [1, 1j]) ** 2
    terms = np.array([down, across, down**2, across**2, down * across, twice.real, twice.imag])
    return terms - terms.mean(axis=1, keepdims=True)


def _centred(profiles: Array, band: Array) -> Array:
    """Slide each profile until its vessel lies on the band."""
    first, second = _slope(band), _slope(_slope(band))
    turns = 2j * np.pi * np.fft.rfftfreq(2 * len(ACROSS), SAMPLE)
    for _ in range(2):
        slope = _slope(profiles)
        depth = np.maximum(_dot(slope, first) / _dot(first, first), 1e-9)
        shift = (-_dot(slope, second) / _dot(second, second) / depth).clip(
            -FARTHEST_SHIFT, FARTHEST_SHIFT
        )
        mirrored = np.fft.rfft(np.concatenate([profiles, profiles[..., ::-1]], axis=-1))
        profiles = np.fft.irfft(mirrored * np.exp(turns * shift))[..., : len(ACROSS)]
    return profiles


def _slope(profiles: Array) -> Array:
    return np.gradient(profiles, SAMPLE, axis=-1)


def _dot(first: Array, second: Array) -> Array:
    return (first * second).sum(axis=-1, keepdims=True)


def _without(basis: list[Array], profiles: Array) -> Array:
    """The part of each site's profiles that its orthonormal ``basis`` cannot give."""
    for shape in basis:
        profiles = profiles - shape * _dot(shape, profiles)
    return profiles


def _extended(basis: list[Array], *shapes: Array) -> list[Array]:
    for shape in shapes:
        rest = _without(basis, shape)
        basis = [*basis, rest / np.sqrt(_dot(rest, rest) + 1e-30)]
    return basis
