"""Step 4: go through the doubts, and correct anything else."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np
from qtpy.QtCore import Signal

from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.decisions import decided
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.headline import headline
from napari_vesselcrf.gui.overlays.classes import ClassLines
from napari_vesselcrf.gui.overlays.doubts import DOUBTS, PREVIEW, DoubtMarks
from napari_vesselcrf.gui.steps.compare import Comparison
from napari_vesselcrf.gui.steps.mending import REFLEX, MaskTools
from napari_vesselcrf.gui.steps.step import VESSELS, Bench, Step
from napari_vesselcrf.gui.widgets import Fold, Table, row, sentence
from napari_vesselcrf.review.checklist import Item
from napari_vesselcrf.review.doubts import Doubt
from napari_vesselcrf.review.reflex import ReflexFailure

CLASSES = "Classes under review"
# The least of the photograph that is shown around a doubt, in DD. A class needs its neighbours.
SPANS = {"reflex": 0.8, "gap": 1.5, "class": 2.6, "unmeasured": 1.5, "disc": 2.5}


class ReviewStep(Step):
    """The list of doubts, and the correcting tools."""

    TITLE = "4  Review"
    LAYERS = (CLASSES, DOUBTS, REFLEX)
    disc_refused = Signal()  # the disc is to be drawn again

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._findings = self.session.findings
        self._row: int | None = None
        self._moving_on = False  # to the next doubt, once the last decision has taken effect
        self._classes, self._marks = ClassLines(self.canvas, CLASSES), DoubtMarks(self.canvas)
        self._figure = sentence()
        self._figure.setObjectName("headline")
        self._table = Table(("Doubt", "If changed"), 64, self._go)
        self._keep = bench.button("", partial(self._decide, remedied=False))
        self._remedy = bench.button("", partial(self._decide, remedied=True))
        self._answers = row(self._keep, self._remedy)
        self._repair_all = bench.button("Repair all reflex failures", self._repair_every_reflex)
        self._tools = MaskTools(bench, self._show_mask)
        self._tools.reflex_toggled.connect(self._show_or_hide_reflex)
        self.assemble(
            bench.button("Next doubt (N)", self.next, "Shift+N goes back"),
            self._answers,
            self._figure,
            self._table,
            self._repair_all,
            self._tools,
            Fold("Compare with another result", Comparison(bench)),
        )
        self._findings.measured.connect(self._show_measures)
        self._findings.searched.connect(self.refresh_if_active)
        self.session.opened.connect(self._forget)

    def shortcuts(self) -> dict[str, Callable[[], object]]:
        """Forward, back, and the two answers."""
        return {
            "N": self.next,
            "Shift-N": partial(self.next, -1),
            "Y": partial(self._decide, remedied=False),
            "X": partial(self._decide, remedied=True),
        }

    @property
    def done(self) -> bool:
        """Once no doubt is open."""
        return self._findings.is_searched and not self._findings.checklist.open

    @property
    def current(self) -> Doubt | None:
        """The open doubt that is on show."""
        items = self._findings.checklist.items
        if self._row is None or self._row >= len(items) or not items[self._row].is_open:
            return None
        return items[self._row].doubt

    def refresh(self) -> None:
        """Show the list, and ask about the current doubt."""
        checklist, prompts = self._findings.checklist, self._findings.prompts
        if self._moving_on and self._findings.is_searched:
            self._moving_on = False
            self._go(checklist.next_open(self._row))
            return
        self._table.show_rows([self._cells(item) for item in checklist.items])
        self._table.setVisible(bool(checklist.items))
        self._repair_all.setVisible(sum(d.topic == "reflex" for d in checklist.open) > 1)
        self._answers.setVisible(self.current is not None)
        if self.current and self._row is not None:
            self._table.select(self._row)
            self._keep.setText(f"{prompts[self.current].keep} (Y)")
            self._remedy.setText(f"{prompts[self.current].remedy} (X)")
        else:
            self._table.clearSelection()
        self.advice.setText(self._advice())
        self._show_measures()
        self._marks.show(checklist.open, self.current)
        self._tools.refresh()

    def next(self, direction: int = 1) -> None:
        """Go to the next open doubt."""
        self.session.require(segmented=True)
        if not self.active:
            self.enter()
        self._moving_on = not self._findings.is_searched
        if not self._moving_on:
            self._go(self._findings.checklist.next_open(self._row, direction))

    def _cells(self, item: Item) -> tuple[str, str]:
        prompt, record = self._findings.prompts[item.doubt], self.session.require().record
        if item.is_open:
            return prompt.title, prompt.effect
        return prompt.title, item.outcome(record.decisions, record.measurements.disc_diameter)

    def _advice(self) -> str:
        case, findings = self.session.case, self._findings
        if case is None or case.segmented is None:
            return "Press Segment first."
        if case.ungradable:
            return "An ungradable photograph has nothing to check."
        if self._tools.shows_reflex:
            return "The central reflex is in yellow. Press Reflex again to see the classes."
        if self.current:
            return findings.prompts[self.current].question
        if not findings.is_searched:
            return "Looking for doubts…"
        if count := len(findings.checklist.open):
            return f"{count} to check. Press N to go to the one that matters most."
        return "Nothing is left in doubt. Arteries are red and veins blue."

    def _show_measures(self) -> None:
        if self.active:
            measures = self._findings.measures
            figures, remark = headline(measures.summary) if measures else ([], "")
            ratios = (f"{name} {text}" for name, text in figures if name.endswith("AVR"))
            self._figure.setText(next(ratios, remark))
            self._classes.show(measures)

    def _go(self, row: int | None) -> None:
        self._row = row
        self.bench.put_tools_down()
        self._tools.section.hide()
        items = self._findings.checklist.items
        doubt = None if row is None else items[row].doubt
        if doubt:
            self._tools.hide_reflex()  # it would cover what the question is about
        self._show_mask(_is_about_the_mask(doubt))
        if doubt is None:
            self.canvas.fit()
        else:
            least = SPANS[doubt.topic] * self.session.require().record.measurements.disc_diameter
            self.canvas.zoom_to(doubt.point, max(1.5 * np.ptp(doubt.outline, axis=0).max(), least))
            if isinstance(doubt.remedy, ReflexFailure):
                self._tools.show_section(doubt.remedy.across)
        self.refresh()

    def _show_or_hide_reflex(self) -> None:
        self._show_mask(_is_about_the_mask(self.current) and not self._tools.shows_reflex)
        self.refresh()

    def _show_mask(self, shown: bool) -> None:
        """The mask or the reflex would be hidden by the classes."""
        classes = not (shown or self._tools.shows_reflex)
        for role, wanted in ((VESSELS, shown), (PREVIEW, shown), (CLASSES, classes)):
            self.canvas.set_shown(role, wanted)

    def _decide(self, *, remedied: bool) -> None:
        case, doubt = self.session.require(segmented=True), self.current
        if self._moving_on or not self._findings.is_searched:
            return  # a quick second key must not decide what nobody has seen
        if self.done:
            raise VesselError("Nothing is in doubt. Results has the tools to change a class.")
        if doubt is None or not self.active:
            raise VesselError("Press N first, to see the doubt that you are deciding on.")
        if remedied and doubt.topic == "disc" and case.record.measurements.disc:
            self.disc_refused.emit()
        else:
            self._commit(decided(case, doubt, remedied=remedied))

    def _repair_every_reflex(self) -> None:
        if self._findings.is_searched:
            failures = [d for d in self._findings.checklist.open if d.topic == "reflex"]
            self._commit(reduce(partial(decided, remedied=True), failures, self.session.require()))

    def _commit(self, case: Case) -> None:
        self.session.commit(case)
        self._moving_on = True

    def _forget(self) -> None:
        self._row, self._moving_on = None, False
        self._tools.section.hide()


def _is_about_the_mask(doubt: Doubt | None) -> bool:
    return doubt is not None and doubt.topic in ("reflex", "gap")
