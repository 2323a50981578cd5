"""A masked round: one grader reads all or a random share of a folder, seeing no other reading."""

import hashlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import Field

from napari_vesselcrf.batch.enrolment import enrol
from napari_vesselcrf.batch.ledger import Ledger, open_ledger
from napari_vesselcrf.batch.outputs import Outputs
from napari_vesselcrf.batch.readings import AUTOMATIC, PLAN, READINGS, reading_path, shelf_name
from napari_vesselcrf.case.archive import Archive, Reading
from napari_vesselcrf.case.writer import stored
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.values import Frozen
from napari_vesselcrf.io.files import reading, write_bytes
from napari_vesselcrf.io.names import person
from napari_vesselcrf.io.versions import parse_versioned


class Regrading(Frozen):
    """The plan of a round, which is stored on the shelf that its readings go to."""

    version: Literal[1] = 1
    grader: str
    round: int = Field(ge=1)
    percent: float
    seed: int
    stems: tuple[str, ...]  # in the order of reading, which tells nothing of other readings

    @property
    def shelf(self) -> str:
        """Its folder under ``readings``."""
        return shelf_name(self.grader, self.round)

    @property
    def reading(self) -> Reading:
        """What each of its cases is."""
        return Reading(kind="masked", grader=self.grader, round=self.round)


def plan_regrading(folder: Path, grader: str, percent: float = 100, seed: int = 1) -> Path:
    """Set a round aside, and give its shelf. An unfinished one of the same kind is given instead.

    The same ``percent`` and ``seed`` choose the same photographs for any grader, and a larger
    share includes a smaller one.
    """
    grader = " ".join(grader.split())
    if not grader:
        raise VesselError("A regrading needs its grader's name.")
    if not 0 < percent <= 100:
        raise VesselError("The share to regrade must be above 0 and at most 100 percent.")
    with open_ledger(folder) as ledger, ledger.changing():
        enrol(ledger, {})
        for plan in _unfinished(ledger, grader):
            if (plan.percent, plan.seed) == (percent, seed):
                return ledger.folder / READINGS / plan.shelf
        rows = sorted(
            (row for row in ledger.rows() if row["status"] != "failed"),
            key=lambda row: hashlib.sha256(f"{seed} {row['file']}".encode()).digest(),
        )
        if not rows:
            raise VesselError(f"{folder} has no photographs that could be regraded.")
        chosen = rows[: math.ceil(round(len(rows) * percent / 100, 6))]
        plan = Regrading(
            grader=grader,
            round=_last_round(ledger, grader) + 1,
            percent=percent,
            seed=seed,
            stems=tuple(str(row["output"]) for row in chosen),
        )
        shelf = ledger.folder / READINGS / plan.shelf
        write_bytes(shelf / PLAN, plan.model_dump_json(indent=1).encode())
        return shelf


def unfinished_regrading(folder: Path, grader: str) -> Path | None:
    """The shelf of a round that ``grader`` has yet to finish."""
    with open_ledger(folder) as ledger:
        plan = next(_unfinished(ledger, grader), None)
        return ledger.folder / READINGS / plan.shelf if plan else None


def regrading_at(shelf: Path) -> Regrading | None:
    """The plan, if this folder is the shelf of a masked round."""
    if not (shelf / PLAN).exists():
        return None
    with reading(shelf / PLAN, "the plan of a regrading") as file:
        plan = parse_versioned(Regrading, file.read_bytes())
    if plan.shelf != person(shelf.name):
        raise VesselError(f"{shelf} has been renamed; give it back its name, {plan.shelf}.")
    return plan


def marks_in(ledger: Ledger, plan: Regrading) -> dict[str, str]:
    """The round's own mark for each of its stems."""
    return {
        stem: str(ledger.readings_of(stem).get(plan.shelf, {}).get("mark", ""))
        for stem in plan.stems
    }


def untouched(folder: Path, stem: str, checksum: str) -> tuple[Path, Archive] | None:
    """The stored case from before any person's work, with the settings that the run gave it."""
    for path in (Outputs(folder, stem).case, reading_path(folder, AUTOMATIC, stem)):
        archive = stored(path)
        is_this_photograph = archive and archive.document.checksum == checksum
        if archive and is_this_photograph and not archive.document.record.holds_work:
            return path, archive
    return None


def _unfinished(ledger: Ledger, grader: str) -> Iterator[Regrading]:
    for path in sorted((ledger.folder / READINGS).glob(f"*/{PLAN}")):
        if _is_of(path.parent, grader) and (plan := regrading_at(path.parent)):
            unmarked = (stem for stem, mark in marks_in(ledger, plan).items() if not mark)
            if any((entry := ledger.entry(stem)) and entry.source.exists() for stem in unmarked):
                yield plan


def _last_round(ledger: Ledger, grader: str) -> int:
    shelves = (path for path in (ledger.folder / READINGS).glob("*") if _is_of(path, grader))
    # A case that is not shelved yet, as from release 0.1, will be its grader's first round.
    has_read = any(person(str(row.get("grader") or "")) == person(grader) for row in ledger.rows())
    return max([int(has_read), *(int(shelf.name.rpartition("-")[2]) for shelf in shelves)])


def _is_of(shelf: Path, grader: str) -> bool:
    number = shelf.name.rpartition("-")[2]
    return number.isdecimal() and person(shelf.name) == shelf_name(grader, int(number))
