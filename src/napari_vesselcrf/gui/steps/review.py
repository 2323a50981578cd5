"""Step 4: go through the central-reflex failures, and correct anything else."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
from napari.layers import Points

from napari_vesselcrf.anatomy.lines import as_line, check_inside
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui.overlays.masks import LabelOverlay
from napari_vesselcrf.gui.plots import CrossSection
from napari_vesselcrf.gui.steps.compare import Comparison
from napari_vesselcrf.gui.steps.step import VESSELS, Bench, Step
from napari_vesselcrf.gui.widgets import Fold, Lazy, Table, row
from napari_vesselcrf.review.corrections import Corrections
from napari_vesselcrf.review.decisions import Decision
from napari_vesselcrf.review.reflex import ReflexFailure, repairs

MARKS, PREVIEW = "Reflex failures", "Repair preview"


class ReviewStep(Step):
    """The list of failures, and the correcting tools."""

    TITLE = "4  Review"
    LAYERS = (VESSELS, MARKS, PREVIEW)

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._failures: list[ReflexFailure] = []
        self._index: int | None = None
        self._preview = LabelOverlay(self.canvas, PREVIEW, {1: "#ff00ff"}, 0.8)
        self._table = Table(("Failure", "Vessel is", "Length (px)"), 104, self._go)
        self._section = Lazy(CrossSection)
        self._comparison = Comparison(bench)
        self.assemble(
            bench.button("Next failure (N)", self.next),
            self._table,
            self._section,
            row(
                bench.button("Previous", self.previous, "Shift+N"),
                bench.button("Repair", lambda: self._decide("repaired", self._current())),
                bench.button("Dismiss", lambda: self._decide("dismissed", self._current())),
                bench.button("Repair all", lambda: self._decide("repaired", self._failures)),
            ),
            row(
                bench.tool(
                    "Vessel", lambda: self._stroke_tool(True), "Drag roughly along a missed vessel."
                ),
                bench.tool(
                    "Not vessel",
                    lambda: self._stroke_tool(False),
                    "Drag along what is wrongly marked.",
                ),
                bench.tool(
                    "Brush",
                    lambda: self._paint("paint"),
                    "Paint vessel pixels; [ and ] set the size.",
                ),
                bench.tool(
                    "Eraser",
                    lambda: self._paint("erase"),
                    "Erase vessel pixels; [ and ] set the size.",
                ),
                bench.tool(
                    "Profile", self._profile_tool, "Drag a line to see the profile along it."
                ),
            ),
            Fold("Compare with another result", self._comparison),
        )
        self.session.findings.searched.connect(self.refresh_if_active)
        self.session.opened.connect(self._forget)

    def shortcuts(self) -> dict[str, Callable[[], object]]:
        """Forward and back."""
        return {"N": self.next, "Shift-N": self.previous}

    def refresh(self) -> None:
        """List the failures that are still open."""
        case, failures = self.session.case, self.session.findings.open_failures
        unchanged = failures == self._failures and (
            not failures or self.canvas.get(PREVIEW) is not None
        )
        self._failures = failures or []
        if case is None or case.segmented is None:
            self.advice.setText("Press Segment first.")
        elif failures is None:
            self.advice.setText("Looking for central-reflex failures…")
        else:
            reviewed = len(case.record.decisions)
            count = f"{reviewed} of {reviewed + len(failures)} reflex failures reviewed."
            next_step = (
                "Magenta is what Repair adds." if failures else "Correct anything else below."
            )
            count = count if reviewed or failures else "No reflex failures were found."
            self.advice.setText(f"{count} {next_step} Hold H to hide the overlay.")
        self._table.setVisible(bool(failures))
        if not unchanged:
            self._table.show_rows(
                [(i + 1, f.kind, round(f.length)) for i, f in enumerate(self._failures)]
            )
            self._mark()
        if self._index is not None and self._failures:
            self._index = min(self._index, len(self._failures) - 1)
            self._table.select(self._index)

    def next(self) -> None:
        """Go to the next failure."""
        self._step(1)

    def previous(self) -> None:
        """Go to the previous failure."""
        self._step(-1)

    def _step(self, direction: int) -> None:
        self.session.require(segmented=True)
        if not self.active:
            self.enter()
        if self._failures:
            start = min(direction, 0) if self._index is None else self._index + direction
            self._go(start % len(self._failures))

    def _go(self, index: int) -> None:
        case, failure = self.session.require(), self._failures[index]
        self._index = index
        self._table.select(index)
        span = max(1.5 * failure.length, 0.8 * case.record.measurements.disc_diameter)
        self.canvas.zoom_to(failure.centre, span)
        self._section.chart().show_line(case.photograph.pixels, case.vessels, failure.across)

    def _current(self) -> list[ReflexFailure]:
        if self._index is None and self._failures:
            raise VesselError("Press Next failure first, to see the one that you are deciding on.")
        return self._failures[self._index or 0 :][:1]

    def _decide(
        self, action: Literal["repaired", "dismissed"], failures: list[ReflexFailure]
    ) -> None:
        case = self.session.require(segmented=True)
        if not failures:
            raise VesselError("There is no failure to review.")
        decisions = (Decision(point=failure.centre, action=action) for failure in failures)
        case = case.noting(decisions=(*case.record.decisions, *decisions))
        if action == "repaired":
            # What a person has erased stays erased.
            added = np.setdiff1d(repairs(failures).vessel, case.corrections.background)
            case = case.corrected(Corrections(vessel=added))
        self.session.commit(case)
        if self._failures and self._index is not None:
            self._go(self._index)
        else:
            self._forget()

    def _forget(self) -> None:
        self._index = None
        self._section.hide()

    def _mark(self) -> None:
        if not self._failures:
            self.canvas.put_away(MARKS)
            self._preview.show(None)
            return
        case = self.session.require()
        self._preview.show(
            repairs(self._failures).applied_to(np.zeros_like(case.fov)).view(np.uint8)
        )
        marks = self.canvas.layer(MARKS, lambda: Points(ndim=2, name=MARKS))
        marks.data = np.array([failure.centre for failure in self._failures])
        marks.size = case.record.measurements.disc_diameter / 4
        marks.face_color, marks.border_color, marks.border_width = "transparent", "yellow", 0.04
        marks.selected_data, marks.editable = set(), False

    def _width(self) -> float:
        return self.session.require(segmented=True).record.measurements.disc_diameter / 100

    def _stroke_tool(self, is_vessel: bool) -> None:
        colour = "#00ff66" if is_vessel else "#ff1744"
        apply = partial(self.session.stroke, is_vessel=is_vessel)
        self.bench.pen.pick_up("add_path", colour, self._width(), apply)

    def _paint(self, mode: str) -> None:
        size = max(1, round(2 * self._width()))
        self.session.changed.emit()  # brings the layer back if it was deleted
        self.canvas.get(VESSELS).brush_size = size
        self.canvas.use(VESSELS, mode)

    def _profile_tool(self) -> None:
        def show(points: Array) -> None:
            case, line = self.session.require(), as_line(points[[0, -1]])
            check_inside(line, case.fov.shape)
            self._section.chart().show_line(case.photograph.pixels, case.vessels, line)

        self.bench.pen.pick_up("add_line", "yellow", self._width() / 2, show)
