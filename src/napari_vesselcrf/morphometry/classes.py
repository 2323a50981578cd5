"""Artery or vein, for each segment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.core import curves
from napari_vesselcrf.core.arrays import Array, Mask, Plane, Rgb, sample
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.core.parameters import Frozen
from napari_vesselcrf.model.file import shipped_network
from napari_vesselcrf.morphometry.graph import Graph

VesselClass = Literal["artery", "vein", "excluded"]
CLASS_LABELS: dict[VesselClass, int] = {"artery": 1, "vein": 2, "excluded": 3}
CLASS_COLOURS: dict[VesselClass, str] = {
    "artery": "#ff1744",
    "vein": "#2979ff",
    "excluded": "#b0b0b0",
}
LEVELS_PER_LOG_ODDS = 12
COUPLING = 1.3  # how much a straight continuation is worth, in log-odds × disc diameters
FORK_COUPLING = 0.6


class ClassEdit(Frozen):
    """A person's class for whichever segment passes through a point."""

    point: Point
    kind: VesselClass


@dataclass(frozen=True, eq=False)
class ArteryMap:
    """Log-odds of artery against vein at a working size, in the 8 bits that a case stores."""

    frame: Frame
    levels: Array

    @classmethod
    def of(cls, frame: Frame, log_odds: Plane) -> "ArteryMap":
        return cls(frame, (log_odds * LEVELS_PER_LOG_ODDS + 128.5).clip(0, 255).astype(np.uint8))

    @classmethod
    def predicted(cls, image: Rgb, fov: Mask, disc_diameter: float) -> "ArteryMap":
        network = shipped_network()
        frame = Frame.around(fov, network.working_disc / disc_diameter)
        log_odds = network.unary(frame.image(image), frame.mask(fov)).artery_score
        assert log_odds is not None
        return cls.of(frame, log_odds)

    def at(self, points: Array) -> Array:
        levels = sample(self.levels, self.frame.to_working(points)[:, None])[:, 0]
        return (levels - 128.0) / LEVELS_PER_LOG_ODDS


def classify(
    graph: Graph, arteries: ArteryMap, disc_diameter: float, edits: Sequence[ClassEdit] = ()
) -> list[VesselClass]:
    """Pool the evidence along each segment, then over the trees that segments form."""
    if not graph.segments:
        return []
    counts = np.array([len(segment.points) for segment in graph.segments])
    log_odds = arteries.at(np.concatenate([segment.points for segment in graph.segments]))
    lengths = np.array([segment.length for segment in graph.segments]) / disc_diameter
    evidence = np.add.reduceat(log_odds, counts.cumsum() - counts) / counts * lengths
    ties = [(a, b, COUPLING * fit**2) for a, b, fit in graph.links]
    ties += [(branch, stem, FORK_COUPLING) for branch, stem in graph.forks]
    classes: list[VesselClass] = [
        "artery" if belief > 0 else "vein" for belief in _propagate(evidence, ties)
    ]
    for edit in edits:
        if (index := segment_at(graph, edit.point, disc_diameter / 40)) is not None:
            classes[index] = edit.kind
    return classes


def _propagate(evidence: Array, links: list[tuple[int, int, float]]) -> Array:
    """Max-product belief propagation, which is exact on trees."""
    if not links:
        return evidence
    first, second, strength = (np.array(column) for column in zip(*links, strict=True))
    senders, receivers = np.append(first, second), np.append(second, first)
    limit = np.tile(strength, 2)
    messages, beliefs = np.zeros(len(senders)), evidence
    for _ in range(15):
        messages = np.clip(beliefs[senders] - np.roll(messages, len(links)), -limit, limit)
        beliefs = evidence + np.bincount(receivers, messages, len(evidence))
    return beliefs


def segment_at(graph: Graph, point: Point, slack: float) -> int | None:
    """The nearest segment, if the point is within ``slack`` pixels of its edge."""
    if not graph.segments:
        return None
    offsets = np.concatenate([segment.points for segment in graph.segments]) - point
    distances = np.hypot(offsets[:, 0], offsets[:, 1])
    ends = np.cumsum([len(segment.points) for segment in graph.segments])
    index = int(np.searchsorted(ends, distances.argmin(), "right"))
    return index if distances.min() <= graph.segments[index].mask_width / 2 + slack else None


def class_labels(graph: Graph, classes: Sequence[VesselClass], vessels: Mask) -> Array:
    """``CLASS_LABELS`` for every vessel pixel near a segment."""
    labels = np.zeros(vessels.shape, np.uint8)
    ordered = sorted(zip(graph.segments, classes, strict=True), key=lambda pair: pair[0].mask_width)
    for spread in (4.0, 1.3):  # broad first, to fill the junctions
        for segment, kind in ordered:
            points = np.concatenate([segment.points[:-1:4], segment.points[-1:]])
            curves.draw(labels, points, CLASS_LABELS[kind], spread * segment.mask_width + 2)
    labels *= vessels
    return labels
