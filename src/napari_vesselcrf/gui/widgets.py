"""Small building blocks for the steps."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from qtpy.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt
from qtpy.QtWidgets import (
    QAbstractItemView,
    QFileDialog,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QSizePolicy,
    QTableView,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from napari_vesselcrf.morphometry.summary import readable

Chart = TypeVar("Chart", bound=QWidget)


def sentence(text: str = "") -> QLabel:
    """A label that wraps, and never takes its text for markup."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)  # file names and notes stay text
    label.setWordWrap(True)
    label.setMinimumWidth(1)
    return label


def row(*widgets: QWidget) -> QWidget:
    """Side by side."""
    return _filled(QWidget(), QHBoxLayout(), widgets)


def column(*widgets: QWidget) -> QWidget:
    """One above the other."""
    return stack(QWidget(), *widgets)


def stack(box: QWidget, *widgets: QWidget) -> QWidget:
    """Put ``widgets`` one above the other in ``box``."""
    return _filled(box, QVBoxLayout(), widgets)


def _filled(box: QWidget, layout: QHBoxLayout | QVBoxLayout, widgets: Sequence[QWidget]) -> QWidget:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(3)
    box.setLayout(layout)
    for widget in widgets:
        layout.addWidget(widget)
    return box


class Fold(QWidget):
    """Controls that stay out of sight until their title is clicked."""

    def __init__(self, title: str, *widgets: QWidget) -> None:
        super().__init__()
        self.title, body = QToolButton(text=title, checkable=True), column(*widgets)
        self.title.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.title.setArrowType(Qt.ArrowType.RightArrow)
        arrows = (Qt.ArrowType.RightArrow, Qt.ArrowType.DownArrow)
        self.title.toggled.connect(lambda is_open: self.title.setArrowType(arrows[is_open]))
        self.title.toggled.connect(body.setVisible)
        stack(self, self.title, body)
        body.hide()


def ask_to_open(
    parent: QWidget, title: str, patterns: str, near: Path | None = None
) -> Path | None:
    """A file dialog that starts beside ``near``; None if it is cancelled."""
    start = str(near.parent) if near else ""
    name, _ = QFileDialog.getOpenFileName(parent, title, start, f"{patterns};;All files (*)")
    return Path(name) if name else None


def ask_to_save(parent: QWidget, title: str, suggestion: Path, patterns: str) -> Path | None:
    """A file dialog that adds a missing suffix; None if it is cancelled."""
    name, _ = QFileDialog.getSaveFileName(parent, title, str(suggestion), patterns)
    if not name or Path(name).suffix:
        return Path(name) if name else None
    path = Path(name + suggestion.suffix)
    # The dialog only asked about overwriting the name as it was typed.
    return ask_to_save(parent, title, path, patterns) if path.exists() else path


def ask_for_folder(parent: QWidget, title: str) -> Path | None:
    """A folder dialog; None if it is cancelled."""
    name = QFileDialog.getExistingDirectory(parent, title)
    return Path(name) if name else None


class _Rows(QAbstractTableModel):
    def __init__(self, headers: Sequence[str]) -> None:
        super().__init__()
        self.headers = headers
        self.rows: Sequence[Sequence[object]] = []

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.headers)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        shown = role == Qt.ItemDataRole.DisplayRole
        return readable(self.rows[index.row()][index.column()]) if shown else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        return self.headers[section] if across and role == Qt.ItemDataRole.DisplayRole else None


class Table(QTableView):
    """Read-only rows. ``chosen`` hears only the user's choices, not the program's."""

    def __init__(
        self, headers: Sequence[str], height: int, chosen: Callable[[int], None] | None = None
    ) -> None:
        super().__init__()
        self._model, self._chosen, self._quiet = _Rows(headers), chosen, False
        self.setModel(self._model)
        self._height = height
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.MinimumExpanding)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(20)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.selectionModel().selectionChanged.connect(self._report)

    def sizeHint(self) -> QSize:
        """The least height. It takes whatever more the window has to spare."""
        return QSize(200, self._height)

    def minimumSizeHint(self) -> QSize:
        """The same."""
        return self.sizeHint()

    def fix_columns(self, *widths: int) -> None:
        """Give the first columns these widths; the others share what is left."""
        for index, width in enumerate(widths):
            self.horizontalHeader().setSectionResizeMode(index, QHeaderView.ResizeMode.Fixed)
            self.setColumnWidth(index, width)

    def wrap_rows(self) -> None:
        """Make each row as tall as its text, whatever the table's width."""
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)

    @property
    def rows(self) -> Sequence[Sequence[object]]:
        """Those on show."""
        return self._model.rows

    @property
    def selected(self) -> int | None:
        """The selected row's index."""
        return next((index.row() for index in self.selectionModel().selectedRows()), None)

    def show_rows(self, rows: Sequence[Sequence[object]]) -> None:
        """Replace the rows; equal ones keep the selection."""
        if rows != self._model.rows:
            self._model.beginResetModel()
            self._model.rows = rows
            self._model.endResetModel()

    def select(self, index: int) -> None:
        """Select a row without telling ``chosen``."""
        self._quiet = True
        self.selectRow(index)
        self._quiet = False

    def keyboardSearch(self, search: str | None) -> None:
        """Letters belong to the panel's shortcuts."""

    def _report(self) -> None:
        if self._chosen and not self._quiet and self.selected is not None:
            self._chosen(self.selected)


class Lazy(QWidget, Generic[Chart]):
    """A hidden place for a chart, which is only built when first needed."""

    def __init__(self, build: Callable[[], Chart]) -> None:
        super().__init__()
        self._build = build
        self._chart: Chart | None = None
        self.hide()

    def chart(self) -> Chart:
        """The chart, built and shown."""
        if self._chart is None:
            self._chart = self._build()
            stack(self, self._chart)
        self.show()
        return self._chart
