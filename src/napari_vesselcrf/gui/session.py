"""The case being worked on: its history, and its way to and from the disk."""

from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from qtpy.QtCore import QObject, Signal

from napari_vesselcrf.case.case import Case, arteries_for
from napari_vesselcrf.case.file import SUFFIX, PhotographError
from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.crf import Engine
from napari_vesselcrf.gui import plugin, storage
from napari_vesselcrf.gui.findings import Findings
from napari_vesselcrf.gui.jobs import Jobs
from napari_vesselcrf.gui.storage import Opened
from napari_vesselcrf.io.images import Photograph
from napari_vesselcrf.model.file import DEFAULT_MODEL, Model, load_model
from napari_vesselcrf.pipeline import Progress, estimate, segment_measured
from napari_vesselcrf.review.corrections import Corrections
from napari_vesselcrf.review.strokes import stroke_corrections

Output = TypeVar("Output")
UNDO_STEPS = 100


class Session(QObject):
    """Cases are immutable, so a job reads the one it was given and Undo is a stack."""

    opened = Signal(object)  # the image layer that the photograph came from, if any
    leaving = Signal()  # the last moment at which the case is the current one
    changed = Signal()
    segmented = Signal()
    said = Signal(str, bool)  # a sentence for the user, and whether it is a problem
    folder_chosen = Signal(object)
    photograph_lost = Signal(object, str)  # the case's path, and what is wrong

    def __init__(self) -> None:
        super().__init__()
        self.case: Case | None = None
        self.home: Path | None = None
        self.model: Model | str = DEFAULT_MODEL
        self.engine: Engine = "builtin"
        self.keep_measurements = False
        self.grader = ""
        self.past: deque[Case] = deque(maxlen=UNDO_STEPS)
        self.future: list[Case] = []
        self._saved: Case | None = None
        self.jobs = Jobs()
        self.disk = Jobs()  # one queue, so that reading never overtakes writing
        self.findings = Findings()
        self.queues = (self.jobs, self.disk, self.findings.jobs)
        for queue in self.queues:
            queue.failed.connect(self.complain)

    @property
    def busy(self) -> bool:
        return any(queue.busy for queue in self.queues)

    @property
    def unsaved(self) -> bool:
        return self.case is not None and self.case is not self._saved

    @property
    def kept(self) -> Case | None:
        return self.case if self.keep_measurements else None

    @property
    def stale(self) -> bool:
        """Whether the measurements or the parameters have changed since the mask was made."""
        if self.case is None or self.case.record.parameters is None:
            return False
        record, model = self.case.record, load_model(self.model)
        return record.parameters != (record.overrides or estimate(model, record.measurements))

    def require(self, *, segmented: bool = False) -> Case:
        if self.case is None:
            raise VesselError("Open a photograph first.")
        if segmented and self.case.segmented is None:
            raise VesselError("Press Segment first.")
        return self.case

    def say(self, sentence: str) -> None:
        self.said.emit(sentence, False)

    def complain(self, error: Exception) -> None:
        self.said.emit(str(error), True)

    def close(self) -> None:
        self.jobs.cancel("segment")
        for queue in self.queues:
            queue.stop_listening()
        self.leaving.emit()
        self.disk.finish()

    def open(self, path: Path, photograph: Path | None = None) -> None:
        """Open a photograph, a folder or a case. ``photograph`` relocates a case's own."""
        kept = self.kept
        if path.is_dir():
            self.folder_chosen.emit(path)
        elif path.suffix.lower() == SUFFIX:
            self.load(lambda: self._open_case(path, photograph))
        else:
            self.load(lambda: storage.open_source(path, None, kept))

    def open_sample(self) -> None:
        self.load(
            lambda: storage.open_source(Photograph.of_array(plugin.sample()[0][0]), None, None)
        )

    def load(self, opener: Callable[[], Opened | None], layer: Any = None) -> None:
        def show(opened: Opened | None) -> None:
            if opened is None:
                return
            self.jobs.cancel("segment")
            self.leaving.emit()
            self.case, self.home, self._saved = opened.case, opened.home, opened.saved
            self.past.clear()
            self.future.clear()
            if opened.saved and opened.saved is not opened.case:
                self.past.append(opened.saved)
            self.findings.follow(self.case)
            self.opened.emit(layer)
            self.changed.emit()
            self.say(opened.note or self.case.record.measurements.note)

        self.disk.submit(lambda _: opener(), show, key="open", label="Opening")

    def _open_case(self, path: Path, photograph: Path | None) -> Opened | None:
        try:
            return storage.open_case(path, photograph)
        except PhotographError as error:
            self.photograph_lost.emit(path, str(error))
            return None

    def commit(self, case: Case, *, undoable: bool = True) -> None:
        if self.grader and case.record.holds_work and not case.record.grader:
            case = case.noting(grader=self.grader)
        if undoable:
            self.past.append(self.require())
        self.future.clear()
        self.say("")
        self._become(case)

    def undo(self) -> None:
        if self.past:
            self.future.append(self.require())
            self._become(self._with_current_notes(self.past.pop()))

    def redo(self) -> None:
        if self.future:
            self.past.append(self.require())
            self._become(self._with_current_notes(self.future.pop()))

    def _with_current_notes(self, case: Case) -> Case:
        """Typed text has its own undo, in its box."""
        typed = {name: getattr(self.require().record, name) for name in ("grader", "note")}
        same = all(getattr(case.record, name) == text for name, text in typed.items())
        return case if same else case.noting(**typed)

    def _become(self, case: Case) -> None:
        self.case = case
        self._keep_draft()
        self.findings.follow(case)
        self.changed.emit()

    def _keep_draft(self) -> None:
        case, home = self.require(), self.home
        worth_keeping = self.unsaved and case.record.holds_work
        self.disk.submit(
            lambda _: storage.keep_draft(case, home, worth_keeping),
            key=storage.draft_path(case.photograph, home),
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
        model, engine = self.model, self.engine

        def done(case: Case, result: Case) -> None:
            facts = {
                name: getattr(result.record, name) for name in ("model", "parameters", "quality")
            }
            assert result.segmented is not None and result.arteries is not None
            self.commit(case.with_mask(result.segmented, result.arteries, **facts))
            self.segmented.emit()

        self.compute(
            lambda case, progress: segmented(case, model, engine, progress),
            done,
            key="segment",
            label="Segmenting",
        )

    def stroke(self, points: Array, *, is_vessel: bool) -> None:
        def work(case: Case, _: Progress) -> Corrections:
            pixels, diameter = case.photograph.pixels, case.record.measurements.disc_diameter
            return stroke_corrections(
                pixels, case.fov, case.vessels, diameter, points, is_vessel=is_vessel
            )

        self.compute(work, lambda case, corrections: self.commit(case.corrected(corrections)))

    def save_copy(self, path: Path) -> None:
        case, previous = self.require(), self.findings.measures
        self.disk.submit(
            lambda _: storage.save(case, path, previous), lambda _: self.say(f"Saved {path.name}.")
        )

    def save(self, path: Path, *, quietly: bool = False) -> None:
        case, old_home, previous = self.require(), self.home, self.findings.measures

        def write(_: Progress) -> None:
            storage.save(case, path, previous)
            storage.keep_draft(case, old_home, unsaved=False)

        def done(_: None) -> None:
            if self.case and self.case.photograph is case.photograph:
                if self.home != path:  # edits made during the save were drafted for the old home
                    self.disk.submit(lambda _: storage.keep_draft(case, old_home, unsaved=False))
                self.home, self._saved = path, case
                self._keep_draft()
                self.changed.emit()
                if not quietly:
                    self.say(f"Saved {path.name}.")

        self.disk.submit(write, done)


def segmented(case: Case, model: Model | str, engine: Engine, progress: Progress) -> Case:
    record, photograph = case.record, case.photograph
    result = segment_measured(
        photograph.pixels,
        case.fov,
        record.measurements,
        load_model(model),
        record.overrides,
        engine,
        progress,
    )
    return case.with_result(result, arteries_for(photograph, result))
