"""The shape of a vessel's dark band after a Gaussian blur, as a table.

Before the blur it is (1 − (x/r)²)^p: flat for p = 0, a half circle for p = ½. With w its full
width at half depth and σ the blur, the table's axes are the roundness √p, the softness
√(σ / (σ + w/2)), and the distance from the centre in units of σ + w/2. Its area is 1.
"""

from functools import cache

import numpy as np
from scipy.special import ndtr

from napari_vesselcrf.core.arrays import Array

ROUNDEST, FARTHEST = 1.0, 4.0
_LAYERS = 24


@cache
def band_table() -> Array:
    """(roundness, softness, distance) float32; each axis is evenly spaced from 0."""
    power = np.linspace(0, ROUNDEST, 6) ** 2 + 1e-6
    share = np.linspace(0, 1, 25).clip(0.1, 0.99) ** 2
    # The band is a stack of flat ones, whose blur is known; angles space their edges evenly.
    turns = np.linspace(0, np.pi / 2, _LAYERS + 1)
    heights = np.cos(turns[:-1]) ** (2 * power[:, None])
    thickness = -np.diff(heights, append=0)
    edges = np.sin((turns[:-1] + turns[1:]) / 2) / np.sqrt(1 - 0.5 ** (1 / power[:, None]))
    edges = edges[:, None, :, None] * (1 - share[:, None, None])
    distance, blur = np.linspace(0, FARTHEST, 241), share[:, None, None]
    layers = ndtr((distance + edges) / blur) - ndtr((distance - edges) / blur)
    table = np.einsum("pl,psld->psd", thickness, layers)
    return (table / (2 * np.trapezoid(table, distance))[..., None]).astype(np.float32)
