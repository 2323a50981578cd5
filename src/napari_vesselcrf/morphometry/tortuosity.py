"""How much a smoothed, evenly spaced centreline winds."""

from dataclasses import dataclass

import numpy as np

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.curves import arc_lengths

STRAIGHT = 0.5  # curvature in 1/DD below which a stretch turns neither way


@dataclass(frozen=True)
class Tortuosity:
    """Three measures of one centreline."""

    arc_over_chord: float
    squared_curvature: float  # mean, in 1/DD² (Hart 1999)
    density: float  # in 1/DD (Grisan 2008)


def tortuosity(points: Array, disc_diameter: float) -> Tortuosity | None:
    """None for a closed loop, which has no chord."""
    points = points / disc_diameter
    arc, steps = arc_lengths(points), np.diff(points[:, 0] + 1j * points[:, 1])
    chord = abs(steps.sum())
    if len(points) < 5 or chord < 0.1 * arc[-1]:
        return None
    curvature = np.angle(steps[1:] * steps[:-1].conj()) / arc[-1] * len(steps)
    bent = np.flatnonzero(np.abs(curvature) > STRAIGHT)
    twists = np.flatnonzero(np.diff(curvature[bent] > 0))
    cuts = np.concatenate([[0], (bent[twists] + bent[twists + 1]) // 2 + 1, [len(points) - 1]])
    chords = np.linalg.norm(np.diff(points[cuts], axis=0), axis=1)
    excess = np.diff(arc[cuts]) / np.maximum(chords, 1e-9) - 1
    density = len(twists) / len(chords) * excess.sum() / arc[-1]
    return Tortuosity(
        float(arc[-1] / chord), float(np.mean(curvature**2)), max(0.0, float(density))
    )
