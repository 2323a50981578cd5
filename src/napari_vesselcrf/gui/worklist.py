"""Step through a folder of photographs, or through a batch's results."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from qtpy.QtCore import QObject, Signal

from napari_vesselcrf.batch.inputs import find_inputs
from napari_vesselcrf.batch.ledger import FILE_NAME, Entry, open_ledger
from napari_vesselcrf.batch.outputs import Outputs, write_summaries
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui import storage
from napari_vesselcrf.gui.session import Session, segmented
from napari_vesselcrf.gui.storage import Opened
from napari_vesselcrf.pipeline import unwatched


class Worklist(QObject):
    """Moving on saves the case, and with it the photograph's row in results.csv."""

    changed = Signal()
    _unreadable = Signal(int, int, str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self.marks: list[str] = []
        self.index = 0
        self._session, self._folder = session, Path()
        self._prepared: tuple[object, Opened] | None = None  # used on the disk's thread only
        session.leaving.connect(self._save)
        session.changed.connect(self._follow)
        session.opened.connect(self._arrive)
        self._unreadable.connect(self._pass_over)

    @property
    def showing_current(self) -> bool:
        return bool(self.entries) and self._session.home == self._home(self.index)

    def open(self, folder: Path, results: Path) -> None:
        def read(_: object) -> tuple[list[Entry], list[str]]:
            inputs = {} if (folder / FILE_NAME).exists() else find_inputs([folder])
            with open_ledger(results) as ledger:
                for source, label in inputs.items():
                    ledger.enrol(source, label)
                return ledger.entries(), [str(row.get("mark", "")) for row in ledger.rows()]

        def show(listing: tuple[list[Entry], list[str]]) -> None:
            self._save()
            (self.entries, self.marks), self._folder, self.index = listing, results.resolve(), 0
            self.changed.emit()
            self.go(next((i for i, mark in enumerate(self.marks) if not mark), 0), 1)

        self._session.disk.submit(read, show, key="open", label="Listing the folder")

    def go(self, index: int, direction: int = 0) -> None:
        """Show an entry. With a ``direction``, pass over those that cannot be opened."""
        if not 0 <= index < len(self.entries):
            self._save()
            self._session.say("That is the end of the list.")
            return
        opener = self._opener(index, consume=True)

        def open_or_explain() -> Opened | None:
            try:
                return opener()
            except VesselError as error:
                entry = self.entries[index]
                if not self._home(index).exists():
                    with open_ledger(self._folder) as ledger:
                        ledger.record(entry.output, {"status": "failed", "message": str(error)})
                        write_summaries(ledger)
                self._unreadable.emit(index, direction, str(error))
                return None

        self._session.load(open_or_explain)

    def step(self, direction: int) -> None:
        self.go(self.index + direction, direction)

    def mark(self, mark: str) -> None:
        """Mark the photograph on show, and move on."""
        if not self.showing_current:
            raise VesselError("This photograph is not from the folder; choose one from the list.")
        self._session.commit(self._session.require().noting(mark=mark))
        self.step(1)

    def _pass_over(self, index: int, direction: int, problem: str) -> None:
        self.marks[index] = "unreadable"
        self.changed.emit()
        self._session.complain(VesselError(problem))
        if direction and 0 <= index + direction < len(self.entries):
            self.go(index + direction, direction)
        else:
            self._save()

    def _home(self, index: int) -> Path:
        return Outputs(self._folder, self.entries[index].output).case

    def _save(self) -> None:
        if self.showing_current and self._session.unsaved:
            self._session.save(self._home(self.index), quietly=True)

    def _arrive(self) -> None:
        """The list follows the photograph on show, however it was opened."""
        home = self._session.home
        if home and home.parent == self._folder:
            outputs = (i for i, entry in enumerate(self.entries) if entry.output == home.stem)
            self.index = next(outputs, self.index)
        self._prepare_next()

    def _prepare_next(self) -> None:
        if self.showing_current and self.index + 1 < len(self.entries):
            opener = self._opener(self.index + 1, consume=False)

            def prepare(_: object) -> None:
                with suppress(VesselError):  # it is reported when the user gets there
                    opener()

            self._session.disk.submit(prepare, key="prepare")

    def _opener(self, index: int, consume: bool) -> Callable[[], Opened]:
        session, source, home = self._session, self.entries[index].source, self._home(index)
        kept, model, engine = session.kept, session.model, session.engine

        def opener() -> Opened:
            written = home.stat().st_mtime_ns if home.exists() else None
            recipe = (home, written, kept and kept.record.measurements, model, engine)
            prepared, self._prepared = self._prepared, None
            if consume and prepared and prepared[0] == recipe:
                drafted = storage.draft_path(prepared[1].case.photograph, home).exists()
                if not drafted:
                    return prepared[1]
            opened = storage.open_source(source, home, kept)
            if opened.case.segmented is None:
                try:
                    opened = replace(opened, case=segmented(opened.case, model, engine, unwatched))
                except VesselError as error:
                    opened = replace(opened, note=str(error))
            self._prepared = None if consume else (recipe, opened)
            return opened

        return opener

    def _follow(self) -> None:
        if self.showing_current:
            self.marks[self.index] = self._session.require().record.mark
        self.changed.emit()
