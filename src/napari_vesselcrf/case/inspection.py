"""What reviewing a mask needs from the models, worked out once however the mask is corrected."""

from dataclasses import dataclass, field
from functools import cached_property

from napari_vesselcrf.case.analysis import unary_of
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.model.roles import GuideModel, Models, Unary
from napari_vesselcrf.model.view import View
from napari_vesselcrf.morphometry.graph import Graph
from napari_vesselcrf.review.corrections import Corrections
from napari_vesselcrf.review.reflex import ReflexFailure, failures_in
from napari_vesselcrf.review.streaks import Streaks, find_streaks, guide_belief
from napari_vesselcrf.review.strokes import stroke_corrections


@dataclass(eq=False)
class Inspection:
    """Of a case with a fresh mask, and of every edit of it for which it ``holds_for``."""

    case: Case
    guide: GuideModel
    _failures: tuple[Graph, list[ReflexFailure]] | None = field(default=None, init=False)
    _own_belief: tuple[View, Unary] | None = field(default=None, init=False)

    def holds_for(self, case: Case) -> bool:
        """Whether the case has the same mask and field, before corrections."""
        return case.arteries is self.case.arteries and case.fov is self.case.fov

    @cached_property
    def streaks(self) -> Streaks:
        """The central reflex."""
        assert self.case.arteries is not None
        return find_streaks(*self._guide_belief, self.case.fov, self.case.arteries)

    def failures(self, measures: Measures) -> list[ReflexFailure]:
        """Where the corrected mask misses the reflex."""
        if self._failures is None or self._failures[0] is not measures.graph:
            self._failures = measures.graph, failures_in(self.streaks, measures.vessels)
        return self._failures[1]

    def stroke(self, case: Case, models: Models, points: Array, *, is_vessel: bool) -> Corrections:
        """What a stroke decides, with the unary that made the mask if ``models`` hold it."""
        made_by = case.record.model
        if is_vessel and made_by == models.vessels.identity != self.guide.identity:
            self._own_belief = self._own_belief or unary_of(self.case, models)
        belief = (self._own_belief or self._guide_belief) if is_vessel else None
        traced = (case.photograph.pixels, case.fov, case.vessels, self._diameter)
        return stroke_corrections(*traced, points, is_vessel=is_vessel, belief=belief)

    @cached_property
    def _guide_belief(self) -> tuple[View, Unary]:
        return guide_belief(self.case.photograph.pixels, self.case.fov, self._diameter, self.guide)

    @property
    def _diameter(self) -> float:
        return self.case.record.measurements.disc_diameter
