"""The vessel graph: the segments, the ties between them, and the area that each covers."""

from dataclasses import dataclass, fields

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.core.arrays import Mask
from napari_vesselcrf.morphometry.patches import Patches
from napari_vesselcrf.morphometry.ties import Fork, Link, find_ties
from napari_vesselcrf.morphometry.tracing import Tracing


@dataclass(frozen=True, eq=False)
class Graph(Tracing):
    """What the mask and the class model say, before any class is decided."""

    links: list[Link]
    forks: list[Fork]
    patches: Patches


def build_graph(tracing: Tracing, vessels: Mask, disc: Disc | None) -> Graph:
    """Tie together the segments that belong to one tree. ``vessels`` is the traced mask."""
    links, forks = find_ties(tracing, vessels, disc) if tracing.segments else ([], [])
    patches = Patches.of(tracing, int(np.count_nonzero(vessels)))
    traced = {field.name: getattr(tracing, field.name) for field in fields(Tracing)}
    return Graph(**traced, links=links, forks=forks, patches=patches)
