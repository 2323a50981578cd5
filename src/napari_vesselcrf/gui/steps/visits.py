"""Compare the open photograph with another visit of the same eye."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qtpy.QtCore import QEvent, Qt, QTimer
from qtpy.QtWidgets import QCheckBox, QComboBox, QLabel, QWidget

from napari_vesselcrf.case.analysis import refreshed, segmented
from napari_vesselcrf.case.archive import SUFFIX
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.measures import Measures, measure
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui import storage
from napari_vesselcrf.gui.overlays.visit import CHANGES, COLOURS, VISIT, Pair, VisitView
from napari_vesselcrf.gui.steps.open import IMAGES
from napari_vesselcrf.gui.steps.step import Bench
from napari_vesselcrf.gui.widgets import Table, ask_to_open, column, row, sentence, stack
from napari_vesselcrf.io.files import real_path
from napari_vesselcrf.model.roles import Models
from napari_vesselcrf.morphometry.classes import PLURALS
from napari_vesselcrf.pipeline import Progress
from napari_vesselcrf.study.change import compare_visits
from napari_vesselcrf.study.known_cases import known_cases
from napari_vesselcrf.study.superposition import superposed

FLICKER, BY_KEY, BESIDE = "Flicker", "Swap with F", "Side by side"
FLICKER_PAUSE = 600  # ms
INVITATION = "Open another photograph of this eye to see which vessels have changed in calibre."
JOB = "visits"


class VisitTab(QWidget):
    """Its layers are on show for as long as it is."""

    LAYERS = (VISIT, CHANGES)

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._session, self._canvas = bench.session, bench.canvas
        self._view = VisitView(bench.canvas)
        self._other: Measures | None = None
        self._pair: Pair | None = None
        self._asked: object = None  # what the latest comparison was asked of
        self._refusal, self._showing_other = "", False
        self._order, self._mode = QComboBox(), QComboBox()
        self._order.addItems(["It was earlier", "It was later"])
        self._order.setToolTip("When the other visit was, since changes run from earlier to later")
        self._mode.addItems([BY_KEY, FLICKER, BESIDE])
        for box in (self._order, self._mode):
            box.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # it would take F as a search
        self._order.currentIndexChanged.connect(self.refresh)
        self._mode.currentIndexChanged.connect(self._change_mode)
        self._coloured = QCheckBox("Lines", checked=True)
        self._coloured.toggled.connect(self._draw)
        self._verdict, self._caption = sentence(INVITATION), sentence()
        self._caption.setWordWrap(False)
        self._table = Table(("Vessel", "Change", "Verdict"), 44, self._go)
        legend = QLabel("&nbsp; ".join(_key(verdict) for verdict in COLOURS))
        controls = row(self._mode, self._coloured, self._caption)
        controls.layout().setStretch(2, 1)
        self._details = column(controls, legend, self._table)
        self._details.hide()
        opener = bench.button("Open another visit…", self._open)
        stack(self, row(opener, self._order), self._verdict, self._details)
        self.layout().setAlignment(Qt.AlignmentFlag.AlignTop)
        self._timer = QTimer(self, interval=FLICKER_PAUSE)
        self._timer.timeout.connect(self._swap)
        self._session.opened.connect(self._forget)
        self._session.findings.measured.connect(self.refresh)

    def shortcuts(self) -> dict[str, Callable[[], object]]:
        """Its shortcuts, by napari's names for the keys."""
        return {"F": self._swap_by_key}

    def refresh(self, *_: object) -> None:
        """Compare again if either side has changed, and show the outcome."""
        own, other = self._session.findings.measures, self._other
        asked = (own, other, self._order.currentIndex())
        if self.isVisible() and asked != self._asked:
            self._asked, self._pair, self._refusal = asked, None, ""
            self._session.jobs.cancel(JOB)
            if own and other:
                work = partial(_compared, own, other, self._order.currentIndex() == 0)
                self._session.jobs.submit(work, self._take, key=JOB)
        self._show()

    def showEvent(self, event: QEvent) -> None:
        """Once the panel has chosen its own layers."""
        self._canvas.soon(self.refresh)

    def hideEvent(self, event: QEvent) -> None:
        """The other visit must never be mistaken for the photograph that is being worked on."""
        self._timer.stop()
        self._canvas.soon(self._show)

    def _open(self) -> None:
        case, session = self._session.require(segmented=True), self._session
        patterns = f"{IMAGES};;Cases (*{SUFFIX})"
        if path := ask_to_open(self, "Another visit of this eye", patterns, case.photograph.path):
            folder = session.home and storage.output_folder(session.home)
            models = session.models_for(case)
            session.compute(
                lambda own, progress: _visit(path, own, folder, models, progress),
                lambda _, other: self._set_other(other),
                key="compare",
                label="Opening the other visit",
            )

    def _set_other(self, other: Measures | None) -> None:
        self._other, self._showing_other = other, False
        self.refresh()

    def _forget(self, _: object) -> None:
        self._pair = None
        self._set_other(None)

    def _take(self, outcome: Pair | str) -> None:
        self._pair, self._refusal = (None, outcome) if isinstance(outcome, str) else (outcome, "")
        self._change_mode()

    def _change_mode(self, *_: object) -> None:
        self._show()
        if self._pair and self.isVisible():
            self._view.fit()

    def _show(self) -> None:
        pair = self._pair if self.isVisible() else None
        self._details.setVisible(pair is not None)
        self._verdict.setText(self._words(pair))
        for role in self.LAYERS:
            if self._canvas.wants(role) != (pair is not None):
                self._canvas.set_shown(role, pair is not None)
        if not (pair and self._mode.currentText() == FLICKER):
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()
        if pair:
            vessels = enumerate(pair.change.vessels, 1)
            self._table.show_rows(
                [[f"{n} {v.kind}", *str(v.difference).split(": ")] for n, v in vessels]
            )
            self._show_picture(pair)
            self._draw()
        elif self._canvas.get(VISIT) is not None:
            self._view.clear()

    def _words(self, pair: Pair | None) -> str:
        if pair is None:
            return self._refusal or ("Comparing…" if self._other else INVITATION)
        found = pair.change.classes
        verdicts = [
            name.capitalize() + (f" {found[kind]}" if kind in found else ": too few in both visits")
            for kind, name in PLURALS.items()
        ]
        cautions = self._other.case.cautions if self._other else []
        return "\n".join(verdicts + [f"Other visit: {caution}" for caution in cautions])

    def _show_picture(self, pair: Pair) -> None:
        assert self._other is not None
        pixels, case = pair.own.photograph.pixels, pair.own
        if self._showing_other:
            pixels, case = pair.other_pixels, self._other.case
        when = "Earlier" if self._showing_other == pair.other_is_earlier else "Later"
        caption = f"{when}: {case.photograph.name}"
        if self._mode.currentText() == BESIDE:
            pixels, caption = pair.side_by_side, f"Right: {self._other.case.photograph.name}"
        self._caption.setText(caption)
        self._view.show_picture(pixels)

    def _draw(self, *_: object) -> None:
        if self._pair:
            beside, coloured = self._mode.currentText() == BESIDE, self._coloured.isChecked()
            self._view.show_lines(self._pair, beside, coloured, self._table.selected)

    def _swap(self) -> None:
        if self._pair and self.isVisible() and not self._canvas.closed:
            self._showing_other = not self._showing_other
            self._show_picture(self._pair)

    def _swap_by_key(self) -> None:
        if self._pair and self.isVisible():
            self._mode.setCurrentText(BY_KEY)
            self._swap()

    def _go(self, index: int) -> None:
        if pair := self._pair:
            if self._mode.currentText() != BESIDE:
                span = 4 * pair.own.record.measurements.disc_diameter
                self._canvas.zoom_to(tuple(pair.placed(pair.change.vessels[index].middle)), span)
            self._draw()


def _key(verdict: str) -> str:
    dash = "┅" if verdict.startswith("within") else "━"
    return f'<b style="color: {COLOURS[verdict]}; background: #14181f">{dash * 2}</b> {verdict}'


def _visit(
    path: Path, own: Case, folder: Path | None, models: Models, progress: Progress
) -> Measures:
    """The other visit with any work that was done on it. Nothing is written."""
    if path.suffix.lower() == SUFFIX:
        case = storage.open_case(path).case
    else:
        homes = known_cases([folder] if folder else []).get(real_path(path), [])
        case = storage.open_source(path, next(iter(homes), None), None, models).case
    if case.photograph.checksum == own.photograph.checksum:
        raise VesselError("That is the photograph that is open; choose one from another visit.")
    make = segmented if case.segmented is None else refreshed
    return measure(make(case, models, "builtin", progress))


def _compared(own: Measures, other: Measures, other_is_earlier: bool, _: Progress) -> Pair | str:
    """A refusal is an outcome too, and stays in the tab."""
    try:
        change = compare_visits(*((other, own) if other_is_earlier else (own, other)))
    except VesselError as error:
        return f"{other.case.photograph.name} cannot be compared. {error}"
    to_other = change.alignment.to_first if other_is_earlier else change.alignment.to_second
    return Pair(own.case, superposed(own.case, other.case, to_other), other_is_earlier, change)
