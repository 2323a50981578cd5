"""All the measures of a case."""

from dataclasses import dataclass

import numpy as np

from napari_vesselcrf.case.case import Case
from napari_vesselcrf.core.arrays import Mask
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.threads import together
from napari_vesselcrf.io.pixels import green_plane
from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.graph import Graph, build_graph
from napari_vesselcrf.morphometry.retina import Retina
from napari_vesselcrf.morphometry.stations import Stations, measure_stations, with_calibres
from napari_vesselcrf.morphometry.summary import Summary
from napari_vesselcrf.morphometry.tracing import Tracing, trace_segments
from napari_vesselcrf.morphometry.trees import trace_trees


@dataclass(frozen=True, eq=False)
class Measures:
    """A case, its traced vessels and its figures."""

    case: Case
    retina: Retina
    summary: Summary

    @property
    def vessels(self) -> Mask:
        """The corrected mask."""
        return self.retina.mask

    @property
    def graph(self) -> Graph:
        """Its ``segments`` run between junctions."""
        return self.retina.graph

    @property
    def classes(self) -> list[VesselClass]:
        """One for each segment of the graph."""
        return self.retina.trees.classes


def measure(case: Case, previous: Measures | None = None) -> Measures:
    """Measure the corrected vessels.

    Parameters
    ----------
    case : Case
        If it is stale or ungradable, every figure of the summary is None, with that reason.
    previous : Measures, optional
        Only saves time: most after a change of classes, sites or notes, some after a correction.

    Raises
    ------
    VesselError
        If the case has no mask.
    """
    if case.arteries is None:
        raise VesselError("There is nothing to measure yet: segment the photograph first.")
    record, measured = case.record, case.record.measurements
    previous = previous if previous and _same_picture(previous.case, case) else None
    mask = previous.vessels if previous and _untouched(previous.case, case) else case.vessels
    if previous and (mask is previous.vessels or np.array_equal(mask, previous.vessels)):
        mask, graph, stations = previous.vessels, previous.graph, previous.retina.stations
        trees = previous.retina.trees.with_edits(record.class_edits)
    else:
        before = previous.graph if previous else None
        tracing = trace_segments(mask, case.fov, case.arteries, measured.disc_diameter, before)
        graph, stations = _tied_and_measured(case, mask, tracing)
        trees = trace_trees(graph, measured.disc, record.class_edits)
    retina = Retina(
        mask=mask,
        fov=case.fov,
        true_share=record.made_from.true_share if record.made_from else 1.0,
        graph=graph,
        stations=stations,
        trees=trees,
        site_edits=record.site_edits,
        disc_diameter=measured.disc_diameter,
        marked_disc=measured.disc,
        marked_fovea=measured.fovea,
        temporal=measured.temporal,
        eye=case.eye,
        scale=case.scale,
    )
    if case.stale:
        reason = f"{case.stale} has changed since the mask was made; segment it again"
        return Measures(case, retina, Summary.withheld(reason))
    if case.ungradable:
        return Measures(case, retina, Summary.withheld("the photograph is ungradable"))
    return Measures(case, retina, Summary.of(retina))


def _tied_and_measured(case: Case, mask: Mask, tracing: Tracing) -> tuple[Graph, Stations]:
    disc, pixels = case.record.measurements.disc, case.photograph.pixels
    graph, stations = together(
        lambda: build_graph(tracing, mask, disc),
        lambda: measure_stations(tracing, green_plane(pixels), mask, case.fov, disc),
    )
    return with_calibres(graph, stations), stations


def _same_picture(before: Case, case: Case) -> bool:
    then, now = before.record.measurements, case.record.measurements
    return (then.disc, then.disc_diameter) == (now.disc, now.disc_diameter) and all(
        getattr(before, name) is getattr(case, name) for name in ("photograph", "fov", "arteries")
    )


def _untouched(before: Case, case: Case) -> bool:
    return before.segmented is case.segmented and before.corrections is case.corrections
