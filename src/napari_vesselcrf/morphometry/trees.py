"""Whole vessels: chains of segments of one class, each branching off its parent."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np
from scipy.special import expit

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.core.arrays import Array, Mask
from napari_vesselcrf.morphometry.beliefs import Evidence
from napari_vesselcrf.morphometry.bundle import Bundle
from napari_vesselcrf.morphometry.chains import Chain, Layout
from napari_vesselcrf.morphometry.classes import ClassEdit, VesselClass
from napari_vesselcrf.morphometry.graph import Graph
from napari_vesselcrf.morphometry.regions import radii

CLICK_SLACK = 1 / 25  # DD
# A model's errors along a vessel are far from independent, so the pooled belief counts for little.
# Both pairs are fitted on a set that the class network was trained without.
OWN_WEIGHT, POOLED_WEIGHT = 0.55, 0.27
STRETCH_WEIGHT, STRETCH_POOLED_WEIGHT = 0.95, 0.12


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

    layout: Layout
    evidence: Evidence
    edits: tuple[ClassEdit, ...] = ()
    decided: Mapping[int, ClassEdit] = field(default_factory=dict)  # the last for each segment
    # Shared by every edit of these trees, most of whose chains stay as they were.
    _courses: dict[Chain, Array] = field(default_factory=dict, repr=False)

    def after(self, edit: ClassEdit) -> "Trees":
        """With one more decision. Unless it is for one segment, it is evidence for the rest too."""
        clicked = segment_at(self.layout.graph, edit.point, CLICK_SLACK)
        segments = [] if clicked is None else [clicked]
        if clicked is not None and edit.scope == "vessel":
            downstream = self.with_branches(self.vessel_of[clicked])
            segments = [end // 2 for index in downstream for end in self._chains[0][index]]
        decided = {**self.decided, **dict.fromkeys(segments, edit)}
        return replace(self, edits=(*self.edits, edit), decided=decided)

    def with_edits(self, edits: Sequence[ClassEdit]) -> "Trees":
        """With exactly these decisions, redoing as few as it can."""
        if tuple(edits[: len(self.edits)]) != self.edits:
            return replace(self, edits=(), decided={}).with_edits(edits)
        return reduce(Trees.after, edits[len(self.edits) :], self)

    @cached_property
    def beliefs(self) -> Array:
        """Each segment's log-odds of being an artery."""
        return self.evidence.pooled({
            segment: edit.kind == "artery"
            for segment, edit in self.decided.items()
            if edit.scope == "vessel" and edit.kind != "excluded"
        })  # fmt: skip

    @cached_property
    def classes(self) -> list[VesselClass]:
        """For each segment."""
        kinds: list[VesselClass] = ["artery" if b > 0 else "vein" for b in self.beliefs.tolist()]
        for segment, edit in self.decided.items():
            kinds[segment] = edit.kind
        return kinds

    @cached_property
    def sureness(self) -> Array:
        """For each segment, the log-odds that its class is right."""
        sureness = OWN_WEIGHT * self.evidence.scores * np.sign(self.beliefs)
        sureness += POOLED_WEIGHT * np.abs(self.beliefs)
        sureness[list(self.decided)] = np.inf
        return sureness

    @cached_property
    def vessels(self) -> list[Vessel]:
        """In no particular order."""
        owners, weights = np.array(self.vessel_of, int), self.evidence.weights
        log_odds = np.bincount(owners, self.sureness * weights) / np.bincount(owners, weights)
        probabilities = expit(np.maximum(log_odds, 0)).tolist()
        return [
            Vessel(
                tuple(end // 2 for end in chain),
                self._course(chain),
                self.classes[chain[0] // 2],
                probability,
                parent,
            )
            for chain, parent, probability in zip(*self._chains, probabilities, strict=True)
        ]

    @cached_property
    def lines(self) -> Bundle:
        """One curve for each vessel, from the disc outward."""
        return Bundle.of([vessel.points for vessel in self.vessels])

    @cached_property
    def radii(self) -> Array:
        """The distance of each point of ``lines`` from the disc's centre in DD, or infinite."""
        points, disc = self.lines.points, self.layout.disc
        return radii(points, disc) if disc else np.full(len(points), np.inf)

    @cached_property
    def reach(self) -> list[Array]:
        """Each vessel's ``radii``."""
        return self.lines.split(self.radii)

    @cached_property
    def nearest(self) -> Array:
        """The least of each ``reach``."""
        return np.minimum.reduceat(self.radii, self.lines.firsts)

    def probability_along(self, index: int, stretch: Mask) -> float:
        """That the class is right at these points of a vessel, which may be wrongly joined."""
        chain, vessel = self._chains[0][index], self.vessels[index]
        if not stretch.any():
            return vessel.probability
        segments = self.layout.graph.segments
        parts = [segments[end // 2].artery_scores[:: -1 if end % 2 else 1] for end in chain]
        owners = np.repeat(vessel.segments, list(map(len, parts)))[stretch]
        if np.isinf(self.sureness[owners]).any():
            return 1.0
        own = np.concatenate(parts)[stretch].mean() * (1 if vessel.kind == "artery" else -1)
        pooled = np.abs(self.beliefs[owners]).mean()
        return float(expit(max(0, STRETCH_WEIGHT * own + STRETCH_POOLED_WEIGHT * pooled)))

    @cached_property
    def vessel_of(self) -> list[int]:
        """For each segment, its vessel's index."""
        owners = {end // 2: index for index, chain in enumerate(self._chains[0]) for end in chain}
        return [owners[segment] for segment in range(len(owners))]

    @cached_property
    def children(self) -> list[list[int]]:
        """For each vessel, those that branch off it."""
        parents = self._chains[1]
        children: list[list[int]] = [[] for _ in parents]
        for index, parent in enumerate(parents):
            if parent is not None:
                children[parent].append(index)
        return children

    def with_branches(self, index: int) -> Iterator[int]:
        """A vessel, and every vessel downstream of it."""
        yield index
        for child in self.children[index]:
            yield from self.with_branches(child)

    def root_of(self, index: int) -> int:
        """The first vessel of its tree."""
        parent = self._chains[1][index]
        return index if parent is None else self.root_of(parent)

    @cached_property
    def _chains(self) -> tuple[list[Chain], list[int | None]]:
        return self.layout.chains(self.classes)

    def _course(self, chain: Chain) -> Array:
        if chain not in self._courses:
            segments = self.layout.graph.segments
            parts = [segments[end // 2].points[:: -1 if end % 2 else 1] for end in chain]
            self._courses[chain] = np.concatenate(parts)
        return self._courses[chain]


def trace_trees(graph: Graph, disc: Disc | None, edits: Sequence[ClassEdit] = ()) -> Trees:
    """Class each segment from the evidence of its whole tree, a person's edits included."""
    return Trees(Layout.of(graph, disc), Evidence.of(graph)).with_edits(edits)


def segment_at(graph: Graph, point: Point, slack: float) -> int | None:
    """The nearest segment, if the point is within ``slack`` disc diameters of its edge."""
    if not graph.segments:
        return None
    distances = np.hypot(*(graph.lines.points - point).T)
    index = int(graph.lines.owners[distances.argmin()])
    nearest = graph.segments[index]
    return (
        index if distances.min() <= nearest.mask_width / 2 + slack * nearest.disc_diameter else None
    )
