"""How much a smoothed, evenly spaced centreline winds."""

from dataclasses import dataclass

import numpy as np

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.morphometry.bundle import Bundle

STRAIGHT = 0.5  # curvature in 1/DD below which a stretch turns neither way
CLOSED = 0.1  # chord over arc
FEWEST_POINTS = 5


@dataclass(frozen=True)
class Tortuosity:
    """Three measures of one centreline."""

    arc_over_chord: float
    squared_curvature: float  # mean, in 1/DD² (Hart 1999)
    density: float  # in 1/DD (Grisan 2008)


def tortuosity(points: Array, disc_diameter: float) -> Tortuosity | None:
    """None for a closed loop, which has no chord."""
    return each_tortuosity(Bundle.of([points]), disc_diameter)[0]


def each_tortuosity(lines: Bundle, disc_diameter: float) -> list[Tortuosity | None]:
    """As ``tortuosity`` for every curve, and far faster than one by one."""
    rows = tortuosities(lines, disc_diameter).tolist()
    return [None if np.isnan(row[0]) else Tortuosity(*row) for row in rows]


def tortuosities(lines: Bundle, disc_diameter: float) -> Array:
    """(curves, 3), in the order of ``Tortuosity``; NaN for one that is closed or too short."""
    plane, arc, owners = lines.plane / disc_diameter, lines.arc / disc_diameter, lines.owners
    lengths = np.maximum(lines.lengths / disc_diameter, 1e-9)
    chords = np.maximum(np.abs(plane[lines.lasts] - plane[lines.firsts]), 1e-12)
    steps, curvature = np.diff(plane), np.zeros(len(plane))
    curvature[1:-1] = np.angle(steps[1:] * steps[:-1].conj())
    curvature *= ((lines.counts - 1) / lengths)[owners]
    curvature[lines.firsts] = curvature[lines.lasts] = 0

    bent = np.flatnonzero(np.abs(curvature) > STRAIGHT)
    twists = np.flatnonzero(np.diff(curvature[bent] > 0) & (np.diff(owners[bent]) == 0))
    cuts = np.sort(np.hstack([lines.firsts, (bent[twists] + bent[twists + 1]) // 2, lines.lasts]))
    excess = np.diff(arc[cuts]) / np.maximum(np.abs(np.diff(plane[cuts])), 1e-9) - 1
    within = np.diff(owners[cuts]) == 0
    turning = owners[cuts[1:]][within]
    turns, excess = (np.bincount(turning, w, len(lines)) for w in (None, excess[within]))

    values = np.column_stack([
        lengths / chords,
        lines.sums(curvature**2) / np.maximum(lines.counts - 2, 1),
        np.maximum(0, (turns - 1) / turns * excess / lengths),
    ])  # fmt: skip
    values[(lines.counts < FEWEST_POINTS) | (chords < CLOSED * lengths)] = np.nan
    return values
