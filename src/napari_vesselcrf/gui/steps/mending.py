"""The tools that correct the mask, or look into it."""

from collections.abc import Callable
from functools import partial

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QWidget

from napari_vesselcrf.anatomy.lines import Line, as_line, check_inside
from napari_vesselcrf.case.inspection import Inspection
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui.overlays.masks import LabelOverlay
from napari_vesselcrf.gui.plots import CrossSection
from napari_vesselcrf.gui.steps.step import VESSELS, Bench
from napari_vesselcrf.gui.widgets import Lazy, row, stack

REFLEX = "Central reflex"
SIZE_KEYS = "[ and ] set the size."


class MaskTools(QWidget):
    """``show_mask`` hears whether a tool needs the mask in sight."""

    reflex_toggled = Signal()

    def __init__(self, bench: Bench, show_mask: Callable[[bool], None]) -> None:
        super().__init__()
        self._bench, self._session, self._show_mask = bench, bench.session, show_mask
        self.section = Lazy(CrossSection)
        self._reflex = LabelOverlay(bench.canvas, REFLEX, ["#ffea00"], 1.0)
        self._reflex_button = bench.button(
            "Reflex", self._toggle_reflex, "Show the central reflex, which copper wiring widens"
        )
        self._reflex_button.setCheckable(True)
        tools: dict[str, tuple[Callable[[], object], str]] = {
            "Vessel": (partial(self._stroke_tool, True), "Drag roughly along a missed vessel."),
            "Not vessel": (partial(self._stroke_tool, False), "Drag along what is wrongly marked."),
            "Brush": (partial(self._paint, "paint"), f"Paint vessel pixels; {SIZE_KEYS}"),
            "Eraser": (partial(self._paint, "erase"), f"Erase vessel pixels; {SIZE_KEYS}"),
            "Profile": (self._profile_tool, "Drag a line to see the profile along it."),
        }
        buttons = (bench.tool(text, *tool) for text, tool in tools.items())
        stack(self, self.section, row(*buttons, self._reflex_button))

    @property
    def shows_reflex(self) -> bool:
        """Whether the user has asked to see the central reflex."""
        return self._reflex_button.isChecked()

    def hide_reflex(self) -> None:
        """From the next ``refresh``."""
        self._reflex_button.setChecked(False)

    def _toggle_reflex(self) -> None:
        self._bench.put_tools_down()
        self.reflex_toggled.emit()

    def refresh(self) -> None:
        """Show the reflex if it is wanted, once it has been found."""
        findings = self._session.findings
        if not (self.shows_reflex and (inspection := findings.inspection)):
            self._reflex.show(None)
            return

        def show(labels: Array) -> None:
            if self.shows_reflex and findings.inspection is inspection:
                self._reflex.show(labels)

        findings.jobs.submit(lambda _: inspection.streaks.labels, show, key="reflex")

    def show_section(self, line: Line) -> None:
        """The profile along a line, with the mask's extent."""
        case = self._session.require()
        check_inside(line, case.fov.shape)
        self.section.chart().show_line(case.photograph.pixels, case.vessels, line)

    def _width(self) -> float:
        return self._session.require(segmented=True).record.measurements.disc_diameter / 100

    def _stroke_tool(self, is_vessel: bool) -> None:
        colour, width = "#00ff66" if is_vessel else "#ff1744", self._width()
        self._show_mask(True)
        self._bench.pen.pick_up("add_path", colour, width, partial(self._stroke, is_vessel))

    def _stroke(self, is_vessel: bool, points: Array) -> None:
        session = self._session
        inspection, models = self._inspection(), session.models_for(session.require())
        session.compute(
            lambda case, _: inspection.stroke(case, models, points, is_vessel=is_vessel),
            lambda case, corrections: session.commit(case.corrected(corrections)),
        )

    def _inspection(self) -> Inspection:
        if (inspection := self._session.findings.inspection) is None:
            raise VesselError("The mask is being made again; try once it has appeared.")
        return inspection

    def _paint(self, mode: str) -> None:
        size, canvas = max(1, round(2 * self._width())), self._bench.canvas
        self._session.changed.emit()  # brings the layer back if it was deleted
        self._show_mask(True)
        canvas.get(VESSELS).brush_size = size
        canvas.use(VESSELS, mode)

    def _profile_tool(self) -> None:
        self._bench.pen.pick_up(
            "add_line",
            "yellow",
            self._width() / 2,
            lambda points: self.show_section(as_line(points[[0, -1]])),
        )
