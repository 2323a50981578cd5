"""Step through a folder of photographs, or through a batch's results."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from qtpy.QtCore import QObject, Signal

from napari_vesselcrf.batch.enrolment import enrol
from napari_vesselcrf.batch.folder import check_folder_is_free, publish_failure, write_summaries
from napari_vesselcrf.batch.inputs import find_inputs
from napari_vesselcrf.batch.ledger import FILE_NAME, Entry, open_ledger
from napari_vesselcrf.batch.outputs import Outputs
from napari_vesselcrf.case.analysis import segmented
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.rows import failed_row
from napari_vesselcrf.gui import storage
from napari_vesselcrf.gui.drafts import draft_path
from napari_vesselcrf.gui.session import Session
from napari_vesselcrf.gui.storage import Opened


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
        """Whether the case on show is the list's current one."""
        return bool(self.entries) and self._session.home == self._home(self.index)

    def open(self, folder: Path, results: Path) -> None:
        """List ``folder``, whose results are kept in ``results``, and show the first unmarked."""
        passed_over: list[str] = []

        def read(_: object) -> tuple[list[Entry], list[str]]:
            is_results = (folder / FILE_NAME).exists()
            inputs = {} if is_results else find_inputs([folder], say=passed_over.append)
            check_folder_is_free(results)
            with open_ledger(results) as ledger, ledger.changing():
                enrol(ledger, inputs)
                return ledger.entries(), [str(row.get("mark", "")) for row in ledger.rows()]

        def show(listing: tuple[list[Entry], list[str]]) -> None:
            self._save()
            (self.entries, self.marks), self._folder, self.index = listing, results.resolve(), 0
            self.changed.emit()
            if passed_over:
                self._session.alerted.emit(" ".join(passed_over))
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
                        publish_failure(ledger, entry.output, failed_row(str(error)))
                        write_summaries(ledger)
                self._unreadable.emit(index, direction, str(error))
                return None

        self._session.load(open_or_explain)

    def step(self, direction: int) -> None:
        """Go to the next entry that opens, forwards or backwards."""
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
        kept, models, engine = session.kept, session.models, session.engine

        def opener() -> Opened:
            written = home.stat().st_mtime_ns if home.exists() else None
            recipe = (home, written, kept and kept.record.measurements, id(models), engine)
            prepared, self._prepared = self._prepared, None
            if consume and prepared and prepared[0] == recipe:
                drafted = draft_path(prepared[1].case.photograph, home).exists()
                if not drafted:
                    return prepared[1]
            opened = storage.open_source(source, home, kept, models)
            if opened.case.segmented is None:
                try:
                    opened = replace(opened, case=segmented(opened.case, models, engine))
                except VesselError as error:
                    opened = replace(opened, case=opened.case.noting(problem=str(error)))
            self._prepared = None if consume else (recipe, opened)
            return opened

        return opener

    def _follow(self) -> None:
        if self.showing_current:
            self.marks[self.index] = self._session.require().record.mark
        self.changed.emit()
