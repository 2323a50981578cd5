"""What every step has: a heading, a main button that is always in sight, and a body."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QButtonGroup, QHBoxLayout, QLabel, QPushButton, QWidget

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui.canvas import Canvas
from napari_vesselcrf.gui.inputs import finish_typing
from napari_vesselcrf.gui.overlays.pen import Pen
from napari_vesselcrf.gui.session import Session
from napari_vesselcrf.gui.storage import case_beside
from napari_vesselcrf.gui.widgets import ask_to_save, column, row, sentence, stack
from napari_vesselcrf.io.names import legible

VESSELS = "Vessels"


@dataclass(frozen=True)
class Bench:
    """What the steps share."""

    session: Session
    canvas: Canvas
    pen: Pen
    tools: QButtonGroup  # at most one is down

    def put_tools_down(self) -> None:
        """Release every tool button, and give the mouse back to panning."""
        for tool in self.tools.buttons():
            tool.setChecked(False)
        self.pen.put_down()
        self.canvas.put_tools_down()

    def guarded(self, action: Callable[[], object]) -> Callable[..., None]:
        """A slot that turns bad input into a sentence in the panel."""

        def run(*_: object) -> None:
            try:
                action()
            except VesselError as error:
                self.session.complain(error)

        return run

    def button(self, text: str, action: Callable[[], object], tip: str = "") -> QPushButton:
        """A button whose bad input becomes a sentence."""
        button = QPushButton(text)
        button.setToolTip(tip)
        button.clicked.connect(finish_typing)
        button.clicked.connect(self.guarded(action))
        return button

    def tool(self, text: str, pick_up: Callable[[], object], advice: str) -> QPushButton:
        """A button that stays down while the mouse does its job."""

        def toggle() -> None:
            wanted = button.isChecked()
            self.put_tools_down()
            if wanted:
                self.session.require()
                pick_up()
                button.setChecked(True)
                button.clearFocus()  # or Space, which pans, would press it again
            self.session.say(advice if wanted else "")

        button = self.button(text, toggle, advice)
        button.setCheckable(True)
        self.tools.addButton(button)
        return button


class Step(QWidget):
    """One section of the panel."""

    entered = Signal(object)
    progressed = Signal()  # whether it is done may have changed
    TITLE = ""
    LAYERS: Sequence[str] = ()  # those on show during the step

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench, self.session, self.canvas = bench, bench.session, bench.canvas
        self.heading = QPushButton(self.TITLE)
        self.heading.setObjectName("heading")
        self.heading.setCheckable(True)
        self.heading.clicked.connect(self.enter)
        self.advice, self._tick = sentence(), QLabel("✓ ", objectName="tick")
        QHBoxLayout(self.heading).addWidget(self._tick, alignment=Qt.AlignmentFlag.AlignRight)
        self.heading.layout().setContentsMargins(0, 0, 0, 0)

    def assemble(self, main: QPushButton, *body: QWidget) -> None:
        """Lay out the main button beside the heading, and the rest below."""
        self.main = main
        main.setFixedWidth(150)
        self.body = column(self.advice, *body)
        stack(self, row(self.heading, main), self.body)

    @property
    def active(self) -> bool:
        """Whether this is the step that is open."""
        return not self.body.isHidden()

    @property
    def done(self) -> bool:
        """Whether nothing is left to do here for this photograph. Its heading then has a tick."""
        return False

    def mark(self, *, done: bool, is_next: bool) -> None:
        """Tick the heading, and colour the main button if it is the one to press."""
        self._tick.setVisible(done)
        self.heading.setAccessibleDescription("done" if done else "")
        if self.main.objectName() != (name := "next" if is_next else ""):
            self.main.setObjectName(name)
            self.main.style().polish(self.main)

    def enter(self) -> None:
        """Ask the panel to open this step."""
        self.entered.emit(self)

    def shortcuts(self) -> dict[str, Callable[[], object]]:
        """Its shortcuts, by napari's names for the keys. They work whichever step is open."""
        return {}

    def refresh(self) -> None:
        """Bring the body and the step's layers up to date. Only called while it is active."""

    def refresh_if_active(self) -> None:
        """A closed step is refreshed when it is opened."""
        if self.active:
            self.refresh()
        self.progressed.emit()

    def export(self, ending: str, patterns: str, write: Callable[[Path], object]) -> None:
        """Ask where, then write off the GUI thread."""
        photograph = self.session.require().photograph.path
        near = self.session.home or case_beside(photograph or Path.home() / "photograph")
        if path := ask_to_save(self, "Export", near.with_name(near.stem + ending), patterns):
            if photograph and path.exists() and photograph.exists() and path.samefile(photograph):
                raise VesselError("That is the photograph itself; choose another name.")
            self.session.disk.submit(
                lambda _: write(path),
                lambda _: self.session.say(f"Saved {legible(path.name)}."),
                label="Saving",
            )
