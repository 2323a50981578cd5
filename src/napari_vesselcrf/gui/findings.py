"""What follows from the current case: its measures and its doubts, kept up to date."""

from qtpy.QtCore import QObject, QSignalBlocker, Signal

from napari_vesselcrf.anatomy.calibre.optics import Optics
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.decisions import open_doubts
from napari_vesselcrf.case.inspection import Inspection
from napari_vesselcrf.case.measures import Measures, measure
from napari_vesselcrf.gui.jobs import Jobs
from napari_vesselcrf.model.roles import GuideModel
from napari_vesselcrf.review.checklist import Checklist
from napari_vesselcrf.review.doubts import Doubt
from napari_vesselcrf.review.prompts import Prompt, prompt_for


class Findings(QObject):
    """Each is worked out in the background, and is None until it is ready."""

    measured = Signal()
    searched = Signal()

    def __init__(self, guide: GuideModel) -> None:
        super().__init__()
        self._guide = guide
        self.jobs = Jobs()
        self.measures: Measures | None = None
        self.inspection: Inspection | None = None
        self.checklist = Checklist()
        self.prompts: dict[Doubt, Prompt] = {}  # for every row of the checklist
        self.is_searched = False  # whether the checklist is of the latest edit
        self._case: Case | None = None

    @property
    def optics(self) -> Optics | None:
        """The photograph's blur, once its vessels have been measured."""
        return self.measures.retina.stations.optics if self.measures else None

    def start(self, case: Case, measures: Measures | None, inspection: Inspection | None) -> None:
        """Take up another photograph. What is already known is kept quietly, to be drawn once."""
        if measures is None:
            self.follow(case)
            return
        with QSignalBlocker(self):
            self.follow(case)
        self.jobs.cancel("measure")
        self.measures, self.inspection = measures, inspection

    def follow(self, case: Case) -> None:
        """Start on a new version of the case. A stale mask has no findings."""
        previous, self._case = self._case, case
        fresh, self.is_searched = case.segmented is not None and not case.stale, False
        self.jobs.cancel("search")
        if not (fresh and previous and previous.segmented is case.segmented):
            self.jobs.cancel("measure")
            self.checklist, self.prompts, self.inspection = Checklist(), {}, None
            self._set_measures(None)
        self.searched.emit()
        if fresh:
            if not (self.inspection and self.inspection.holds_for(case)):
                self.inspection = Inspection(case, self._guide)
            known = self.measures
            self.jobs.submit(lambda _: measure(case, known), self._set_measures, key="measure")

    def _set_measures(self, measures: Measures | None) -> None:
        self.measures = measures
        if measures and (inspection := self.inspection):
            self.jobs.submit(lambda _: _search(measures, inspection), self._list, key="search")
        self.measured.emit()

    def _list(self, prompts: dict[Doubt, Prompt]) -> None:
        assert self.measures is not None
        self.checklist = self.checklist.updated(list(prompts), self.measures.retina.disc_diameter)
        known = self.prompts | prompts
        self.prompts = {doubt: known[doubt] for doubt, _ in self.checklist.items}
        self.is_searched = True
        self.searched.emit()


def _search(measures: Measures, inspection: Inspection) -> dict[Doubt, Prompt]:
    doubts = open_doubts(measures, inspection.failures(measures))
    return {doubt: prompt_for(doubt, measures.retina) for doubt in doubts}
