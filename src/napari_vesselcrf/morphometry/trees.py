"""Whole vessels: chains of segments of one class, each branching off its parent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.morphometry.beliefs import artery_beliefs
from napari_vesselcrf.morphometry.classes import ClassEdit, VesselClass
from napari_vesselcrf.morphometry.graph import Graph
from napari_vesselcrf.morphometry.regions import ZONE_B, radii
from napari_vesselcrf.morphometry.segment import joined

CLICK_SLACK = 1 / 25  # DD
SHORTEST_ARM = 0.2  # DD, radially
# A model's errors along a vessel are far from independent, so the pooled belief counts for little.
OWN_WEIGHT, POOLED_WEIGHT = 1.0, 0.25


@dataclass(frozen=True, eq=False)
class Vessel:
    """From its start, nearest the disc, through forks and crossings to its tip."""

    segments: tuple[int, ...]
    points: Array
    kind: VesselClass
    probability: float  # that its class is right
    parent: int | None  # the vessel that it branches off


@dataclass(frozen=True, eq=False)
class Trees:
    """Every segment of a graph is in exactly one vessel."""

    vessels: list[Vessel]

    @cached_property
    def vessel_of(self) -> list[int]:
        """For each segment, its vessel's index."""
        owners = {s: index for index, vessel in enumerate(self.vessels) for s in vessel.segments}
        return [owners[segment] for segment in range(len(owners))]

    @cached_property
    def classes(self) -> list[VesselClass]:
        """For each segment."""
        return [self.vessels[index].kind for index in self.vessel_of]

    @cached_property
    def children(self) -> list[list[int]]:
        """For each vessel, those that branch off it."""
        children: list[list[int]] = [[] for _ in self.vessels]
        for index, vessel in enumerate(self.vessels):
            if vessel.parent is not None:
                children[vessel.parent].append(index)
        return children

    def with_branches(self, index: int) -> Iterator[int]:
        """A vessel, and every vessel downstream of it."""
        yield index
        for child in self.children[index]:
            yield from self.with_branches(child)

    def root_of(self, index: int) -> int:
        """The first vessel of its tree."""
        parent = self.vessels[index].parent
        return index if parent is None else self.root_of(parent)


def trace_trees(graph: Graph, disc: Disc | None, edits: Sequence[ClassEdit] = ()) -> Trees:
    """Class each segment from the evidence of its whole tree, then apply a person's edits."""
    beliefs = artery_beliefs(graph)
    kinds: list[VesselClass] = ["artery" if belief > 0 else "vein" for belief in beliefs]
    own = np.array([segment.artery_scores.mean() for segment in graph.segments]) * np.sign(beliefs)
    sureness = OWN_WEIGHT * own + POOLED_WEIGHT * np.abs(beliefs)
    for edit in edits:
        if (clicked := segment_at(graph, edit.point, CLICK_SLACK)) is None:
            continue
        decided = [clicked]
        if edit.scope == "vessel":
            trees = _assemble(graph, disc, kinds, sureness)
            downstream = trees.with_branches(trees.vessel_of[clicked])
            decided = [s for index in downstream for s in trees.vessels[index].segments]
        for segment in decided:
            kinds[segment], sureness[segment] = edit.kind, np.inf
    return _assemble(graph, disc, kinds, sureness)


def segment_at(graph: Graph, point: Point, slack: float) -> int | None:
    """The nearest segment, if the point is within ``slack`` disc diameters of its edge."""
    if not graph.segments:
        return None
    points, owners, _ = joined(graph.segments)
    distances = np.hypot(*(points - point).T)
    index = int(owners[distances.argmin()])
    nearest = graph.segments[index]
    return (
        index if distances.min() <= nearest.mask_width / 2 + slack * nearest.disc_diameter else None
    )


def _assemble(graph: Graph, disc: Disc | None, kinds: list[VesselClass], sureness: Array) -> Trees:
    chains = [
        _outward(arm, graph, disc)
        for chain in _chains(graph, kinds)
        for arm in _arms(chain, graph, disc)
    ]
    owner = {end // 2: index for index, chain in enumerate(chains) for end in chain}
    stems = {f.end: owner[f.stem] for f in graph.forks if kinds[f.end // 2] == kinds[f.stem]}
    parents: list[int | None] = [None] * len(chains)
    for index, chain in enumerate(chains):
        ancestor = stems.get(chain[0])
        while ancestor is not None and ancestor != index:
            ancestor = parents[ancestor]
        if ancestor is None:  # or the two would be each other's branch
            parents[index] = stems.get(chain[0])
    vessels = []
    for chain, parent in zip(chains, parents, strict=True):
        members = [end // 2 for end in chain]
        parts = [graph.segments[end // 2].points[:: -1 if end % 2 else 1] for end in chain]
        log_odds = max(0.0, np.average(sureness[members], weights=list(map(len, parts))))
        vessels.append(
            Vessel(
                tuple(members),
                np.concatenate(parts),
                kinds[members[0]],
                float(expit(log_odds)),
                parent,
            )
        )
    return Trees(vessels)


def _chains(graph: Graph, kinds: list[VesselClass]) -> Iterator[list[int]]:
    """Each as the ends by which its segments are entered."""
    partner = {}
    for first, second, _ in graph.links:
        if kinds[first // 2] == kinds[second // 2]:
            partner[first], partner[second] = second, first
    for start in range(2 * len(kinds)):
        if start not in partner:
            chain = [start]
            while chain[-1] ^ 1 in partner:
                chain.append(partner[chain[-1] ^ 1])
            if start < chain[-1] ^ 1:  # it is walked once from each end
                yield chain


def _arms(chain: list[int], graph: Graph, disc: Disc | None) -> list[list[int]]:
    """A chain that comes in to the disc and leaves again is two vessels with one stem."""
    if disc is None or len(chain) < 2:
        return [chain]
    joints = [graph.segments[end // 2].points[-(end % 2)] for end in (*chain, chain[-1] ^ 1)]
    reach = radii(np.array(joints), disc)
    turn = int(reach.argmin())
    if (
        reach[turn] < ZONE_B.outer
        and min(reach[:turn].max(initial=0), reach[turn:].max()) > reach[turn] + SHORTEST_ARM
    ):
        return [chain[:turn], chain[turn:]]
    return [chain]


def _outward(chain: list[int], graph: Graph, disc: Disc | None) -> list[int]:
    """From the end nearer the disc, or else from the wider end."""
    tips = (chain[0], chain[-1] ^ 1)
    if disc:
        near, far = radii(np.array([graph.segments[t // 2].points[-(t % 2)] for t in tips]), disc)
    else:
        near, far = (-graph.segments[tip // 2].mask_width for tip in tips)
    return chain if near <= far else [end ^ 1 for end in reversed(chain)]
