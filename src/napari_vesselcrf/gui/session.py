"""The case being worked on: its history, and its way to and from the disk."""

import atexit
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from qtpy.QtCore import QObject, Signal

from napari_vesselcrf.case.analysis import refreshed, segmented
from napari_vesselcrf.case.archive import SUFFIX
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.file import PhotographError
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.crf import Engine
from napari_vesselcrf.gui import drafts, plugin, storage
from napari_vesselcrf.gui.findings import Findings
from napari_vesselcrf.gui.grader import remember_grader, remembered_grader
from napari_vesselcrf.gui.jobs import Jobs
from napari_vesselcrf.gui.storage import Opened
from napari_vesselcrf.gui.tables import Tables
from napari_vesselcrf.io.images import Photograph
from napari_vesselcrf.io.names import legible
from napari_vesselcrf.model.file import SHIPPED_MODELS, load_models
from napari_vesselcrf.model.roles import Models
from napari_vesselcrf.pipeline import Progress

Output = TypeVar("Output")
UNDO_STEPS = 100
LONGEST_HOLD = 2  # seconds


class Session(QObject):
    """Cases are immutable, so a job reads the one it was given and Undo is a stack."""

    opened = Signal(object)  # the image layer that the photograph came from, if any
    leaving = Signal()  # the last moment at which the case is the current one
    changed = Signal()
    segmented = Signal()
    said = Signal(str, bool)  # a sentence for the user, and whether it is a problem
    alerted = Signal(str)  # a problem with saving, which must outlast the next photograph
    grader_changed = Signal()
    folder_chosen = Signal(object)
    photograph_lost = Signal(object, str)  # the case's path, and what is wrong

    def __init__(self) -> None:
        super().__init__()
        self.case: Case | None = None
        self.home: Path | None = None
        self.models = load_models()  # for a photograph that has no mask yet
        self.chose_models = False  # since this photograph was opened
        self.engine: Engine = "builtin"
        self.keep_measurements = False
        self.grader = remembered_grader()
        self.settling = ""  # the shelf of the reading on show, if it is open to be settled
        self.past: deque[Case] = deque(maxlen=UNDO_STEPS)
        self.future: list[Case] = []
        self._saved: Case | None = None
        self._as_opened: Case | None = None
        self.jobs = Jobs()
        self.disk = Jobs()  # one queue, so that reading never overtakes writing
        self.tables = Tables(self.disk)
        self.tables.failed.connect(self.alerted)
        self.findings = Findings(self.models.guide)
        self.queues = (self.jobs, self.disk, self.findings.jobs)
        for queue in self.queues:
            queue.failed.connect(self.complain)
        self._closed = False
        atexit.register(self.close)  # a script may just end, and Qt would delete the queues first

    @property
    def busy(self) -> bool:
        """Whether any background work is unfinished."""
        return any(queue.busy for queue in self.queues)

    @property
    def unsaved(self) -> bool:
        """Whether the case differs from its file."""
        return self.case is not None and self.case is not self._saved

    @property
    def kept(self) -> Case | None:
        """The case whose measurements the next photograph takes, if the user asked for that."""
        return self.case if self.keep_measurements else None

    def models_for(self, case: Case) -> Models:
        """The kind that made the case's mask, if that ships with us; else those chosen."""
        name = case.record.model.rpartition(" ")[0]
        is_other = case.record.model != self.models.vessels.identity
        return load_models(name) if is_other and name in SHIPPED_MODELS else self.models

    @property
    def next_models(self) -> Models:
        """Those that Segment would use: the kind that made the mask, until others are chosen."""
        return self.models_for(self.case) if self.case and not self.chose_models else self.models

    def choose_models(self, models: Models) -> None:
        """For this photograph, and for those to come that have no mask."""
        self.models, self.chose_models = models, True

    def require(self, *, segmented: bool = False) -> Case:
        """The case; raises ``VesselError`` if there is none, or it has no mask and must."""
        if self.case is None:
            raise VesselError("Open a photograph first.")
        if segmented and self.case.segmented is None:
            raise VesselError("Press Segment first.")
        return self.case

    def say(self, sentence: str) -> None:
        """Tell the user, until the next thing happens."""
        self.said.emit(sentence, False)

    def complain(self, error: Exception) -> None:
        """Show a problem, until the next thing happens."""
        self.said.emit(str(error), True)

    def close(self) -> None:
        """Stop the work in hand, and wait for everything to be written."""
        if self._closed:
            return
        self._closed = True
        atexit.unregister(self.close)
        self.jobs.cancel("segment")
        for queue in self.queues:
            queue.stop_listening()
        self.leaving.emit()
        self.tables.write_now()
        self.disk.finish()

    def open(self, path: Path, photograph: Path | None = None) -> None:
        """Open a photograph, a folder or a case. ``photograph`` relocates a case's own."""
        if path.is_dir():
            self.folder_chosen.emit(path)
        elif path.suffix.lower() == SUFFIX:
            self.load(lambda: self._open_case(path, photograph))
        else:
            self.open_photograph(lambda: path)

    def open_sample(self) -> None:
        """Open the sample photograph."""
        self.open_photograph(lambda: Photograph.of_array(plugin.sample()[0][0]), keep=False)

    def open_photograph(
        self, read: Callable[[], Path | Photograph], layer: Any = None, *, keep: bool = True
    ) -> None:
        """Open what ``read`` returns, which is called off the GUI thread."""
        kept, models = self.kept if keep else None, self.models
        self.load(lambda: storage.open_source(read(), None, kept, models), layer)

    def load(self, opener: Callable[[], Opened | None], layer: Any = None) -> None:
        """Run ``opener`` off the GUI thread, and make what it opens the current case."""

        def show(opened: Opened | None) -> None:
            if opened is not None:
                with self._disk_held():  # saving the last case would slow the drawing of this one
                    self._take_up(opened, layer)

        self.disk.submit(lambda _: opener(), show, key="open", label="Opening")

    @contextmanager
    def _disk_held(self) -> Iterator[None]:
        released = threading.Event()
        self.disk.submit(lambda _: released.wait(LONGEST_HOLD))
        try:
            yield
        finally:
            released.set()

    def _take_up(self, opened: Opened, layer: Any) -> None:
        self.jobs.cancel("segment")
        self.leaving.emit()
        self.case, self.home, self._saved = opened.case, opened.home, opened.saved
        self._as_opened, self.settling = opened.case, opened.settling
        self.chose_models = False
        self.past.clear()
        self.future.clear()
        if opened.saved and opened.saved is not opened.case:
            self.past.append(opened.saved)
        if opened.is_first_result and (home := opened.home):
            self.disk.submit(
                lambda _: storage.keep_first_result(opened.case, home, opened.measures)
            )
        self.findings.start(opened.case, opened.measures, opened.inspection)
        self.opened.emit(layer)
        self.changed.emit()
        if opened.measures:
            self.findings.follow(opened.case)  # goes on from them to the doubts
        self.say(opened.note or opened.case.record.problem)

    def _open_case(self, path: Path, photograph: Path | None) -> Opened | None:
        try:
            return storage.open_case(path, photograph)
        except PhotographError as error:
            self.photograph_lost.emit(path, str(error))
            return None

    def set_grader(self, name: str) -> None:
        """Whose the next edits are. No case that is opened changes it."""
        self.grader = name = " ".join(name.split())
        self.disk.submit(lambda _: remember_grader(name), key="grader")
        self.grader_changed.emit()

    def sign_unnamed_work(self) -> None:
        """Put the grader's name to what they did to this photograph before they typed it."""
        case = self.case
        is_unnamed = case and case is not self._as_opened and not case.record.grader
        if case and is_unnamed and (signed := self._signed(case)) is not case:
            self._become(signed)

    def _signed(self, case: Case) -> Case:
        is_signed = case.record.grader == self.grader or not case.record.holds_work
        return case if is_signed else case.noting(grader=self.grader)

    def commit(self, case: Case, *, undoable: bool = True) -> None:
        """Make an edited case the current one, and the present grader's."""
        case = self._signed(case)
        if undoable:
            self.past.append(self.require())
        self.future.clear()
        self.say("")
        self._become(case)

    def mark_on_leaving(self, mark: str) -> None:
        """As ``commit``, but nothing is measured or drawn again, since the case is about to go."""
        self.past.append(self.require())
        self.future.clear()
        self.case = self._signed(self.require().noting(mark=mark))

    def undo(self) -> None:
        """Go back one edit."""
        if self.past:
            self.future.append(self.require())
            self.say("")
            self._become(self._with_current_notes(self.past.pop()))

    def redo(self) -> None:
        """Go forward one edit."""
        if self.future:
            self.past.append(self.require())
            self.say("")
            self._become(self._with_current_notes(self.future.pop()))

    def _with_current_notes(self, case: Case) -> Case:
        """Typed text has its own undo, in its box."""
        note = self.require().record.note
        if case.record.note != note:
            return self._signed(case.noting(note=note))
        is_unnamed_work = not (case.record.grader or case in (self._as_opened, self._saved))
        return self._signed(case) if is_unnamed_work else case

    def _become(self, case: Case) -> None:
        self.case = case
        self._keep_draft()
        self.findings.follow(case)
        self.changed.emit()

    def _keep_draft(self) -> None:
        case, home = self.require(), self.home
        worth_keeping = self.unsaved and case.record.holds_work
        self.disk.submit(
            lambda _: drafts.keep_draft(case, home) if worth_keeping else drafts.drop_drafts(case),
            key=drafts.draft_path(case.photograph, home),
        )

    def compute(
        self,
        work: Callable[[Case, Progress], Output],
        done: Callable[[Case, Output], None],
        *,
        key: str | None = None,
        label: str = "",
    ) -> None:
        """Work on the case as it is now; ``done`` gets the case as it is by then."""
        case = self.require()

        def deliver(output: Output) -> None:
            if self.case and self.case.photograph is case.photograph:
                done(self.case, output)

        self.jobs.submit(lambda progress: work(case, progress), deliver, key=key, label=label)

    def segment(self) -> None:
        """Make a new mask with ``next_models``."""
        models, engine = self.next_models, self.engine

        def done(case: Case, result: Case) -> None:
            self.commit(case.with_mask_of(result))
            self.segmented.emit()

        self.compute(
            lambda case, progress: segmented(case, models, engine, progress),
            done,
            key="segment",
            label="Segmenting",
        )

    def refresh_mask(self) -> None:
        """Remake a stale mask. That follows from the edit before it, so it is no step of Undo."""
        if self.case is None or not self.case.stale or self.jobs.has("segment"):
            return
        models, engine = self.models_for(self.case), self.engine

        def done(case: Case, result: Case) -> None:
            if case.stale:  # or the edit was undone meanwhile
                self._become(case.with_mask_of(result))

        self.compute(
            lambda case, progress: refreshed(case, models, engine, progress),
            done,
            key="segment",
            label="Updating the mask",
        )

    def save(self, path: Path, *, quietly: bool = False, as_copy: bool = False) -> None:
        """Save to ``path``, which becomes the case's home unless it is ``as_copy``."""
        case, previous = self.require(), self.findings.measures
        models, settles = self.models_for(case), bool(self.settling) and path == self.home

        def write(_: Progress) -> list[str]:
            problems = storage.save(case, path, previous, models, settles=settles)
            if folder := storage.output_folder(path):
                self.tables.outdated.add(folder)
            if not as_copy:
                drafts.drop_drafts(case)
            return problems

        def done(problems: list[str]) -> None:
            if not as_copy and self.case and self.case.lineage is case.lineage:
                if self.home != path:  # edits made during the save were drafted for the old home
                    self.disk.submit(lambda _: drafts.drop_drafts(case))
                self.home, self._saved = path, case
                self._keep_draft()
                self.changed.emit()
            if problems:
                self.alerted.emit(f"{case.photograph.name}: {' '.join(problems)}")
            elif not quietly:
                self.say(f"Saved {legible(path.name)}.")

        self.disk.submit(write, done)
        self.tables.write_soon()
