"""The lists that a grader steps through. Each keeps its order for as long as it is open."""

from dataclasses import dataclass, field
from pathlib import Path

from napari_vesselcrf.batch.enrolment import enrol
from napari_vesselcrf.batch.folder import check_folder_is_free
from napari_vesselcrf.batch.inputs import find_inputs
from napari_vesselcrf.batch.ledger import FILE_NAME, Entry, open_ledger
from napari_vesselcrf.batch.outputs import Outputs
from napari_vesselcrf.batch.readings import reading_path
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.file_tables import Say, say_nothing
from napari_vesselcrf.study.disputes import Dispute, find_disputes
from napari_vesselcrf.study.regrading import Regrading, marks_in, regrading_at

RESULTS_FOLDER = "vesselcrf-results"


@dataclass(frozen=True)
class Listing:
    """Entries of the output folder ``folder``, and a mark for each."""

    folder: Path = Path()
    entries: list[Entry] = field(default_factory=list)
    marks: list[str] = field(default_factory=list)
    regrading: Regrading | None = None  # if it is a masked round
    disputes: dict[str, Dispute] = field(default_factory=dict)  # by stem, if it is for settling

    def home(self, index: int) -> Path:
        """The case file that work on an entry is saved to."""
        stem = self.entries[index].output
        if self.regrading:
            return reading_path(self.folder, self.regrading.shelf, stem)
        return Outputs(self.folder, stem).case


def results_of(folder: Path) -> Path:
    """An output folder itself, or the one that the panel made in a folder of photographs."""
    for place in (folder, folder / RESULTS_FOLDER):
        if (place / FILE_NAME).exists():
            return place
    raise VesselError(f"{folder} has no results yet; segment it or open it in the panel first.")


def list_folder(folder: Path, results: Path, say: Say = say_nothing) -> Listing:
    """All of ``folder``, whose results are kept in ``results``, the most doubtful first."""
    inputs = {} if (folder / FILE_NAME).exists() else find_inputs([folder], say=say)
    check_folder_is_free(results)
    with open_ledger(results) as ledger, ledger.changing():
        enrol(ledger, inputs)
        marks = [str(row.get("mark", "")) for row in ledger.rows(doubtful_first=True)]
        return Listing(ledger.folder, ledger.entries(doubtful_first=True), marks)


def list_regrading(shelf: Path) -> Listing:
    """A masked round, with none but its own marks."""
    if (plan := regrading_at(shelf)) is None:
        raise VesselError(f"{shelf.name} is only a record of readings; open {shelf.parents[1]}.")
    with open_ledger(shelf.parents[1]) as ledger, ledger.changing():
        enrol(ledger, {})
        entries = [entry for stem in plan.stems if (entry := ledger.entry(stem))]
        marks = marks_in(ledger, plan)
        return Listing(ledger.folder, entries, [marks[e.output] for e in entries], regrading=plan)


def list_disputes(results: Path) -> Listing:
    """The largest first. Only those that have been settled are marked."""
    with open_ledger(results) as ledger, ledger.changing():
        enrol(ledger, {})
        if not (disputes := find_disputes(ledger)):
            raise VesselError("There is nothing to settle: no two independent readings differ.")
        settled = {r["output"]: r["mark"] for r in ledger.rows() if r.get("reading") == "settled"}
        entries = [entry for stem in disputes if (entry := ledger.entry(stem))]
        marks = [str(settled.get(entry.output, "")) for entry in entries]
        return Listing(ledger.folder, entries, marks, disputes=disputes)
