"""Central retinal artery and vein equivalents (Knudtson et al. 2003)."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.graph import Graph, typical_width
from napari_vesselcrf.morphometry.zones import ZONE_B, radii

BRANCHING = {"artery": 0.88, "vein": 0.95}
MOST, FEWEST = 6, 4
SHORTEST_TRUNK = 0.15  # DD; when a fork comes sooner, its branches are measured instead
SHORTEST_VESSEL = 0.12  # DD, radially


@dataclass(frozen=True)
class Trunk:
    """One vessel crossing zone B."""

    width: float
    segments: tuple[int, ...]


def knudtson(widths: Sequence[float], kind: str) -> float:
    """Combine widest with narrowest, carrying an odd middle value, until one is left."""
    values = sorted(widths)
    while (count := len(values)) > 1:
        pairs = [BRANCHING[kind] * math.hypot(values[i], values[-1 - i]) for i in range(count // 2)]
        values = sorted(pairs + values[count // 2 : (count + 1) // 2])
    return values[0]


def widest_trunks(
    graph: Graph, classes: Sequence[VesselClass], disc: Disc, kind: VesselClass
) -> list[Trunk]:
    """Up to six vessels of one class in zone B, each counted once, the widest first."""
    stretch = {
        index: radii(segment.points, disc)
        for index, segment in enumerate(graph.segments)
        if classes[index] == kind
    }
    stretch = {i: r for i, r in stretch.items() if r.max() >= ZONE_B[0] and r.min() <= ZONE_B[1]}
    chains = DisjointSet(stretch)
    for first, second in _continuations(graph, stretch):
        chains.merge(first, second)
    profiles = {
        chains[min(chain)]: _stations(graph, sorted(chain), disc) for chain in chains.subsets()
    }
    widths = {chain: typical_width(width) or 0 for chain, (_, width) in profiles.items()}

    meeting = defaultdict(set)
    for index in stretch:
        for junction in filter(None, graph.junctions[index]):
            meeting[junction].add(chains[index])
    start = {chain: min(stretch[i].min() for i in chains.subset(chain)) for chain in profiles}
    limit = dict.fromkeys(profiles, ZONE_B[1])
    branches = set()
    for chain in profiles:
        root = min(chains.subset(chain), key=lambda index: stretch[index].min())
        fork = graph.junctions[root][int(stretch[root][-1] < stretch[root][0])]
        parents = [other for other in meeting.get(fork, ()) if start[other] < start[chain]]
        if parents and start[chain] > ZONE_B[0] + SHORTEST_TRUNK:
            branches.add(chain)
            parent = max(parents, key=widths.__getitem__)
            if widths[chain] > 0.6 * widths[parent]:
                limit[parent] = min(limit[parent], start[chain])

    trunks = []
    for chain in sorted(profiles.keys() - branches):
        members = sorted(i for i in chains.subset(chain) if stretch[i].min() < limit[chain] - 0.02)
        radius, width = profiles[chain]
        span = np.clip(np.concatenate([stretch[i] for i in chains.subset(chain)]), *ZONE_B)
        typical = typical_width(width[radius <= limit[chain]]) or widths[chain]
        if typical and np.ptp(span) >= SHORTEST_VESSEL:
            trunks.append(Trunk(typical, tuple(members)))
    return sorted(trunks, key=lambda trunk: -trunk.width)[:MOST]


def _continuations(graph: Graph, stretch: dict[int, Array]) -> list[tuple[int, int]]:
    """Pairs that are one vessel: through a junction, or across a short break or overlap."""
    pairs = [(a, b) for a, b, _ in graph.links if a in stretch and b in stretch]
    outward = {
        i: graph.segments[i].points[:: 1 if r[0] < r[-1] else -1] for i, r in stretch.items()
    }
    has_next = {min(pair, key=lambda i: stretch[i].mean()) for pair in pairs}
    has_previous = {max(pair, key=lambda i: stretch[i].mean()) for pair in pairs}
    candidates = []
    for inner in stretch.keys() - has_next:
        end = outward[inner]
        heading = complex(*(end[-1] - end[max(-9, -len(end))]))
        for outer in stretch.keys() - has_previous - {inner}:
            gap = complex(*(outward[outer][0] - end[-1]))
            widths = sorted(graph.segments[index].mask_width for index in (inner, outer))
            ahead = (gap * heading.conjugate()).real > 0.8 * abs(gap * heading)
            if ahead and abs(gap) < 7 * widths[1] and widths[0] > 0.6 * widths[1]:
                candidates.append((abs(gap), inner, outer))
    for _, inner, outer in sorted(candidates):
        if inner not in has_next and outer not in has_previous:
            pairs.append((inner, outer))
            has_next.add(inner)
            has_previous.add(outer)
    return pairs


def _stations(graph: Graph, members: list[int], disc: Disc) -> tuple[Array, Array]:
    """The radii and widths of a chain's cross-profiles in zone B."""
    radius = radii(np.concatenate([graph.segments[index].stations for index in members]), disc)
    width = np.concatenate([graph.segments[index].widths for index in members])
    inside = (radius >= ZONE_B[0]) & (radius <= ZONE_B[1])
    return radius[inside], width[inside]
