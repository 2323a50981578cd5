"""The stems of vessels that start loose near the disc, as when another vessel hides the fork."""

from typing import NamedTuple

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.morphometry.bundle import Bundle
from napari_vesselcrf.morphometry.stations import CLOSELY_MEASURED
from napari_vesselcrf.morphometry.trees import Trees

LEAD = 0.15  # DD by which a stem starts nearer the disc than its branch


class Stem(NamedTuple):
    """The nearest vessel of the same class that passes a loose start on its way out."""

    vessel: int
    gap: float  # DD


def find_stems(trees: Trees, disc: Disc) -> dict[int, Stem]:
    """By the index of the loose vessel."""
    near = np.flatnonzero(trees.nearest < CLOSELY_MEASURED.outer)
    vessels = [trees.vessels[index] for index in near]
    lines, kinds = Bundle.of([v.points for v in vessels]), np.array([v.kind for v in vessels])
    furthest, stems = np.array([trees.reach[index].max() for index in near]), {}
    for index, vessel in zip(near.tolist(), vessels, strict=True):
        start = trees.reach[index][0]
        if vessel.parent is not None or start < CLOSELY_MEASURED.inner:
            continue
        passes = (kinds == vessel.kind) & (trees.nearest[near] < start - LEAD) & (furthest > start)
        passes &= near != index
        if len(places := np.flatnonzero(passes[lines.owners])):
            gaps = np.hypot(*(lines.points[places] - vessel.points[0]).T) / disc.diameter
            stems[index] = Stem(int(near[lines.owners[places[gaps.argmin()]]]), float(gaps.min()))
    return stems
