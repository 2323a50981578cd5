"""What follows from the current case: its measures and its reflex failures, kept up to date."""

import math

import numpy as np
from qtpy.QtCore import QObject, Signal

from napari_vesselcrf.anatomy.calibre.optics import Optics
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.measures import Measures, measure
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.gui.jobs import Jobs
from napari_vesselcrf.model.roles import GuideModel
from napari_vesselcrf.morphometry.painting import CLASS_LABELS, class_labels
from napari_vesselcrf.review.reflex import ReflexFailure, Streaks, failures_in, find_streaks

VEIL = max(CLASS_LABELS.values()) + 1  # the label of everything that is not a vessel
SAME_PLACE = 0.03  # disc diameters


class Findings(QObject):
    """Each is worked out in the background, and is None until it is ready."""

    measured = Signal()
    searched = Signal()

    def __init__(self, guide: GuideModel) -> None:
        super().__init__()
        self._guide = guide
        self.jobs = Jobs()
        self.measures: Measures | None = None
        self.class_labels: Array | None = None
        self._failures: list[ReflexFailure] | None = None
        self._case: Case | None = None
        self._streaks: tuple[float, Streaks] | None = None  # used on the jobs' thread only

    @property
    def open_failures(self) -> list[ReflexFailure] | None:
        """Those that nobody has repaired or dismissed; None until they have been looked for."""
        if self._failures is None or self._case is None:
            return None
        record = self._case.record
        reach = SAME_PLACE * record.measurements.disc_diameter
        return [
            failure
            for failure in self._failures
            if all(math.dist(failure.centre, done.point) > reach for done in record.decisions)
        ]

    @property
    def optics(self) -> Optics | None:
        """The photograph's blur, once its vessels have been measured."""
        return self.measures.retina.stations.optics if self.measures else None

    def follow(self, case: Case) -> None:
        """Start on a new version of the case. A stale mask has no findings."""
        previous, self._case = self._case, case
        same_mask = previous and previous.segmented is case.segmented
        if not same_mask or case.segmented is None or case.stale:
            self.jobs.cancel("measure")
            self.jobs.cancel("search")
            self._set_measures((None, None))
            self._failures = None
        self.searched.emit()
        if case.segmented is not None and not case.stale:
            known = self.measures
            self.jobs.submit(lambda _: _measure(case, known), self._set_measures, key="measure")
            self.jobs.submit(lambda _: self._search(case), self._set_failures, key="search")

    def _search(self, case: Case) -> list[ReflexFailure]:
        diameter = case.record.measurements.disc_diameter
        if (
            not self._streaks
            or self._streaks[0] != diameter
            or self._streaks[1].fov is not case.fov
        ):
            self._streaks = (
                diameter,
                find_streaks(case.photograph.pixels, case.fov, diameter, self._guide),
            )
        return failures_in(self._streaks[1], case.vessels)

    def _set_measures(self, outcome: tuple[Measures | None, Array | None]) -> None:
        self.measures, self.class_labels = outcome
        self.measured.emit()

    def _set_failures(self, failures: list[ReflexFailure]) -> None:
        self._failures = failures
        self.searched.emit()


def _measure(case: Case, previous: Measures | None) -> tuple[Measures, Array]:
    measures = measure(case, previous)
    labels = class_labels(measures.retina)
    labels += (labels == 0) * np.uint8(VEIL)
    return measures, labels
