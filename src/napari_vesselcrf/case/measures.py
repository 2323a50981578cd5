"""All the measures of a case."""

from dataclasses import dataclass

import numpy as np

from napari_vesselcrf.case.case import Case
from napari_vesselcrf.core.arrays import Mask
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.morphometry.classes import VesselClass, classify
from napari_vesselcrf.morphometry.eye import which_eye
from napari_vesselcrf.morphometry.graph import Graph, build_graph
from napari_vesselcrf.morphometry.summary import NO_DISC, Summary, summarise


@dataclass(frozen=True, eq=False)
class Measures:
    case: Case
    vessels: Mask
    graph: Graph
    classes: list[VesselClass]  # one for each segment of the graph
    summary: Summary


def measure(case: Case, previous: Measures | None = None) -> Measures:
    """Measure the corrected vessels. ``previous`` only saves time after a small edit."""
    if case.arteries is None:
        raise VesselError("There is nothing to measure yet: segment the photograph first.")
    photograph, record, vessels = case.photograph, case.record, case.vessels
    diameter, disc = record.measurements.disc_diameter, record.measurements.disc
    known = previous.graph if previous and previous.case.photograph is photograph else None
    if not (
        previous
        and known
        and previous.case.record.measurements == record.measurements
        and previous.case.fov is case.fov
        and np.array_equal(previous.vessels, vessels)
    ):
        known = build_graph(photograph.pixels, case.fov, vessels, diameter, disc, known)
    classes = classify(known, case.arteries, diameter, record.class_edits)
    summary = summarise(known, classes, vessels, case.fov, diameter, disc, case.scale)
    eye = photograph.eye or (
        which_eye(photograph.pixels, case.fov, vessels, disc) if disc else None
    )
    summary.values["eye"] = eye
    if eye is None:
        summary.leave_empty("the macula is not clearly in view" if disc else NO_DISC, "eye")
    return Measures(case, vessels, known, classes, summary)
