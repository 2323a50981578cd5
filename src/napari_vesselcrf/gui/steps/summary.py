"""Every figure, by its heading; and the ETDRS grid."""

from qtpy.QtWidgets import QCheckBox, QComboBox, QWidget

from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.gui.overlays.grid import GRID, GridOverlay
from napari_vesselcrf.gui.steps.step import Bench
from napari_vesselcrf.gui.widgets import Table, row, stack
from napari_vesselcrf.morphometry.summary import Summary


class SummaryTab(QWidget):
    """Shows one heading's figures at a time, and stays on it from photograph to photograph."""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self._session, self._canvas = bench.session, bench.canvas
        self._summary: Summary | None = None
        self._headings = QComboBox()
        self._headings.addItems(list(Summary.withheld("").groups()))
        self._headings.currentIndexChanged.connect(self._list)
        self._table = Table(("Measure", "Value"), 70)
        self._table.horizontalHeader().hide()
        self._table.fix_columns(205)
        self._table.wrap_rows()
        self._grid, self._grid_box = (
            GridOverlay(bench.canvas, bench.session.findings),
            QCheckBox("Show the ETDRS grid"),
        )
        self._grid_box.toggled.connect(lambda _: self._session.say(self._draw_grid()))
        stack(self, row(self._headings, self._grid_box), self._table)

    def show_measures(self, measures: Measures | None) -> None:
        """None empties it."""
        self._summary = measures.summary if measures else None
        self._list()
        self._draw_grid()

    def _list(self, *_: object) -> None:
        lines = self._summary.groups()[self._headings.currentText()] if self._summary else []
        self._table.show_rows([(title, text) for _, title, text in lines])

    def _draw_grid(self) -> str:
        """Gives the reason if it is wanted and cannot be placed."""
        self._canvas.set_shown(GRID, self._grid_box.isChecked())
        problem = self._grid.refresh() if self._grid_box.isChecked() else ""
        self._grid_box.setToolTip(problem)
        return problem
