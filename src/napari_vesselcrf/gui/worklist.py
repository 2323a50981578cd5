"""Step through a folder of photographs or results, a masked round, or disagreements."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from qtpy.QtCore import QObject, QTimer, Signal

from napari_vesselcrf.batch.folder import publish_failure
from napari_vesselcrf.batch.ledger import open_ledger
from napari_vesselcrf.case.analysis import segmented
from napari_vesselcrf.case.inspection import Inspection
from napari_vesselcrf.case.measures import measure
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.crf import Engine
from napari_vesselcrf.export.rows import failed_row
from napari_vesselcrf.gui import storage
from napari_vesselcrf.gui.drafts import draft_path
from napari_vesselcrf.gui.inputs import finish_typing
from napari_vesselcrf.gui.session import Session
from napari_vesselcrf.gui.storage import Opened
from napari_vesselcrf.io.images import open_photograph
from napari_vesselcrf.io.names import person
from napari_vesselcrf.model.roles import Models
from napari_vesselcrf.study.disputes import Dispute
from napari_vesselcrf.study.listing import Listing, list_folder


class Worklist(QObject):
    """Moving on saves the case, and with it the photograph's row in the tables."""

    changed = Signal()
    _unreadable = Signal(int, int, str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.listing, self.index = Listing(), 0
        self._session, self._arrived = session, 0.0
        self._prepared: tuple[object, Opened] | None = None  # used on the disk's thread only
        session.leaving.connect(self._save)
        session.changed.connect(self._follow)
        session.opened.connect(self._arrive)
        session.grader_changed.connect(self._hand_over)
        self._unreadable.connect(self._pass_over)

    @property
    def showing_current(self) -> bool:
        """Whether the case on show is the list's current one."""
        return bool(self.listing.entries) and self._session.home == self.listing.home(self.index)

    @property
    def seconds_on_show(self) -> float:
        """Since the photograph appeared."""
        return time.monotonic() - self._arrived

    @property
    def dispute(self) -> Dispute | None:
        """The one that the photograph on show is open for."""
        if not (self.showing_current and self._session.settling):
            return None
        return self.listing.disputes.get(self.listing.entries[self.index].output)

    def open(self, folder: Path, results: Path) -> None:
        """List ``folder``, whose results are kept in ``results``."""
        passed_over: list[str] = []
        self.take_up(lambda: list_folder(folder, results, passed_over.append), passed_over)

    def take_up(self, read: Callable[[], Listing], notes: list[str] | None = None) -> None:
        """Make what ``read`` gives the list, and show the first that is not marked."""
        session = self._session

        def show(listing: Listing) -> None:
            if plan := listing.regrading:
                if person(session.grader) not in ("", person(plan.grader)):
                    raise VesselError(
                        f"That regrading is for {plan.grader}; type that name, and open it again."
                    )
                session.set_grader(plan.grader)
            self._save()
            session.tables.write_now()
            self.listing, self.index = listing, 0
            self.changed.emit()
            if notes:
                session.alerted.emit(" ".join(notes))
            self.go(next((i for i, mark in enumerate(listing.marks) if not mark), 0), 1)

        self._save()  # so that the new list knows of it
        session.disk.submit(lambda _: read(), show, key="open", label="Listing the folder")

    def go(self, index: int, direction: int = 0) -> None:
        """Show an entry. With a ``direction``, pass over those that cannot be opened."""
        finish_typing()
        listing, tables = self.listing, self._session.tables
        if not listing.entries:
            raise VesselError("Open a folder first.")
        if not 0 <= index < len(listing.entries):
            self._save()
            tables.write_now()
            left = listing.marks.count("")
            self._session.say("That is the end of the list." + f" Unmarked: {left}." * bool(left))
            return
        if index == self.index:
            self._save()  # or it would be read before it is written
        opener = self._opener(index, consume=True)

        def open_or_explain() -> Opened | None:
            try:
                return opener()
            except VesselError as error:
                if not (listing.regrading or listing.home(index).exists()):
                    with open_ledger(listing.folder) as ledger:
                        stem = listing.entries[index].output
                        publish_failure(ledger, stem, failed_row(str(error)))
                    tables.outdated.add(listing.folder)
                self._unreadable.emit(index, direction, str(error))
                return None

        self._session.load(open_or_explain)

    def step(self, direction: int) -> None:
        """Go to the next entry that opens, forwards or backwards."""
        self.go(self.index + direction, direction)

    def mark(self, mark: str) -> None:
        """Mark the photograph on show, and move on. Nothing is marked while another is opening."""
        if self._session.disk.has("open"):
            return
        if not self.showing_current:
            raise VesselError(
                "This photograph is not from the folder; choose one from the list."
                if self.listing.entries
                else "Open a folder first."
            )
        self._session.mark_on_leaving(mark)
        self._follow()
        self.step(1)

    def show_reading(self, shelf: str) -> None:
        """While settling, show another of the photograph's readings."""
        self._save()
        home, photograph = self.listing.home(self.index), self._session.require().photograph
        self._session.load(lambda: storage.open_to_settle(photograph, home, shelf))

    def _pass_over(self, index: int, direction: int, problem: str) -> None:
        self.listing.marks[index] = "unreadable"
        self.changed.emit()
        self._session.complain(VesselError(problem))
        if direction and 0 <= index + direction < len(self.listing.entries):
            self.go(index + direction, direction)
        else:
            self._save()
        self._session.tables.write_soon()

    def _save(self) -> None:
        if self.showing_current and self._session.unsaved:
            self._session.save(self.listing.home(self.index), quietly=True)

    def _hand_over(self) -> None:
        """The last grader's work must be on disk before the next one can build on it."""
        if self._session.case and self._session.case.record.grader:
            self._save()

    def _arrive(self) -> None:
        """The list follows the photograph on show, however it was opened."""
        home, listing, self._arrived = self._session.home, self.listing, math.inf
        QTimer.singleShot(0, self._start_clock)  # drawing it takes time too
        if home and listing.entries and home.parent == listing.home(0).parent:
            outputs = (i for i, entry in enumerate(listing.entries) if entry.output == home.stem)
            self.index = next(outputs, self.index)
        self._prepare_next()

    def _start_clock(self) -> None:
        self._arrived = time.monotonic()

    def _prepare_next(self) -> None:
        if self.showing_current and self.index + 1 < len(self.listing.entries):
            opener = self._opener(self.index + 1, consume=False)

            def prepare(_: object) -> None:
                with suppress(VesselError):  # it is reported when the user gets there
                    opener()

            self._session.disk.submit(prepare, key="prepare")
            self._session.tables.write_soon()  # which sends them to the back of the queue

    def _opener(self, index: int, consume: bool) -> Callable[[], Opened]:
        session, listing = self._session, self.listing
        entry, home = listing.entries[index], listing.home(index)
        kept, models, engine = session.kept, session.models, session.engine

        def read() -> Opened:
            if listing.disputes:
                return storage.open_to_settle(open_photograph(entry.source), home)
            if listing.regrading:
                return storage.open_masked(entry.source, home, kept, models)
            return storage.open_source(entry.source, home, kept, models)

        def opener() -> Opened:
            written = home.stat().st_mtime_ns if home.exists() else None
            settings = (kept and kept.record.measurements, id(models), engine)
            recipe = (home, written, bool(listing.disputes), settings)
            prepared, self._prepared = self._prepared, None
            is_ready = prepared and prepared[0] == recipe
            if prepared and is_ready and not draft_path(prepared[1].case.photograph, home).exists():
                opened = prepared[1]
            else:
                opened = _readied(read(), models, engine, measured=not consume)
            self._prepared = None if consume else (recipe, opened)
            return opened

        return opener

    def _follow(self) -> None:
        # While settling, a reading that is only looked at changes nothing.
        if self.showing_current and (self._session.unsaved or not self.listing.disputes):
            self.listing.marks[self.index] = self._session.require().record.mark
        self.changed.emit()


def _readied(opened: Opened, models: Models, engine: Engine, measured: bool) -> Opened:
    """With a mask, and if there is time with its measures and the search for reflexes."""
    case = opened.case
    if case.segmented is None:
        try:
            case = segmented(case, models, engine)
        except VesselError as error:
            case = case.noting(problem=str(error))
        is_new = case.segmented is not None and not case.record.holds_work
        opened = replace(opened, case=case, is_first_result=is_new)
    if measured and case.arteries and not case.stale:
        measures, inspection = measure(case), Inspection(case, models.guide)
        inspection.failures(measures)
        opened = replace(opened, measures=measures, inspection=inspection)
    return opened
