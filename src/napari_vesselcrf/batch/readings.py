"""Each reading of a photograph has a case file of its own, so that none replaces another.

The files under ``readings`` are the record. The ledger only keeps their rows at hand.
"""

import hashlib
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

from napari_vesselcrf.batch.ledger import FILE_NAME, Ledger
from napari_vesselcrf.case.archive import SUFFIX, Archive, Document, Reading
from napari_vesselcrf.case.writer import OTHER_VERSION, store, stored
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.rows import Row, persons_cells
from napari_vesselcrf.io.files import followed, relative_path, write_bytes
from napari_vesselcrf.io.names import person

READINGS, AUTOMATIC = "readings", "automatic"
PLAN = "regrading.json"  # on a shelf that is set aside for a masked round
_LONGEST_NAME = 40


def shelf_name(grader: str, number: int) -> str:
    """The folder under ``readings`` for one round of one grader, safe on any file system."""
    key = person(grader)
    name = re.sub(r"[^\w ]", "", key)[:_LONGEST_NAME].strip()
    if name != key or not name:
        name = f"{name or 'unnamed'}-{hashlib.sha256(key.encode()).hexdigest()[:6]}"
    return f"{name}-{number}"


def reading_path(folder: Path, shelf: str, stem: str) -> Path:
    """Where an output folder keeps one reading."""
    return folder / READINGS / shelf / f"{stem}{SUFFIX}"


def folder_of_shelf(shelf: Path) -> Path | None:
    """The output folder, if ``shelf`` is one of the folders under its ``readings``."""
    folder = shelf.parent.parent
    return folder if shelf.parent.name == READINGS and (folder / FILE_NAME).exists() else None


def keep_reading(
    ledger: Ledger, stem: str, present: Archive | None, new: Archive, settles: bool
) -> Reading:
    """Shelve a case that is about to become the folder's own, and first the one that it replaces.

    A grader who saves over their own reading changes it. Anybody else makes a new one.
    """
    if not new.document.record.holds_work:
        return Reading(kind="automatic")
    if present is None or not present.document.record.holds_work:
        if present:
            keep_automatic(ledger, stem, present)
        return _shelve(ledger, stem, new, _next_reading(ledger, stem, None, new, settles))
    earlier = _reading_of(ledger, stem, present)
    return _shelve(ledger, stem, new, _next_reading(ledger, stem, earlier, new, settles))


def keep_automatic(ledger: Ledger, stem: str, archive: Archive) -> None:
    """Shelve the result that people start from. ``archive`` was packed for the output folder."""
    if archive.document.summary:
        _shelve(ledger, stem, archive, Reading(kind="automatic"))


def keep_on_shelf(
    ledger: Ledger, stem: str, archive: Archive, reading: Reading, seen: list[str]
) -> Path | None:
    """Save a reading that is not the folder's own case. Returns what `store` does."""
    path, shelved = _prepared(ledger, stem, archive, reading)
    other = store(path, shelved, seen)
    with ledger.changing():
        ledger.record_reading(stem, path.parent.name, _row(shelved.document))
    return other


def take_stock(ledger: Ledger) -> None:
    """Make the ledger's readings those that have a file, as after a loss of either."""
    files = {
        (path.stem, path.parent.name): path
        for path in (ledger.folder / READINGS).glob(f"*/*{SUFFIX}")
        if OTHER_VERSION not in path.name
    }
    known = ledger.shelved()
    ledger.forget_readings(known - files.keys())
    for stem, shelf in files.keys() - known:
        with suppress(VesselError):  # a damaged file is left as it is
            document, entry = Archive.read(files[stem, shelf]).document, ledger.entry(stem)
            if document.reading and entry and entry.checksum in ("", document.checksum):
                ledger.record_reading(stem, shelf, _row(document))


def _reading_of(ledger: Ledger, stem: str, present: Archive) -> Reading:
    """Which reading the folder's own case is. One that was saved some other way is shelved now."""
    earlier, recorded = None, ledger.shelf_in_results(stem)
    for shelf in [recorded] if recorded else ledger.readings_of(stem):
        copy = stored(reading_path(ledger.folder, shelf, stem))
        reading = copy.document.reading if copy else None
        if copy and reading and reading.kind not in ("automatic", "masked"):
            if copy.fingerprint == present.fingerprint:
                return reading
            earlier = reading if recorded else None
    return _shelve(ledger, stem, present, _next_reading(ledger, stem, earlier, present, False))


def _next_reading(
    ledger: Ledger, stem: str, earlier: Reading | None, new: Archive, settles: bool
) -> Reading:
    grader = new.document.record.grader
    same_person = earlier and person(earlier.grader) == person(grader)
    if earlier and same_person and (earlier.kind == "settled" or not settles):
        return earlier
    number = next(n for n in count(1) if _is_free(ledger.folder, shelf_name(grader, n), stem))
    if settles:
        return Reading(kind="settled", grader=grader, round=number)
    return Reading(kind="revised" if earlier else "first", grader=grader, round=number)


def _is_free(folder: Path, shelf: str, stem: str) -> bool:
    path = reading_path(folder, shelf, stem)
    return not path.exists() and not (path.parent / PLAN).exists()


def shelf_of(reading: Reading) -> str:
    """The folder under ``readings`` that holds it."""
    return shelf_name(reading.grader, reading.round) if reading.round else AUTOMATIC


def _shelve(ledger: Ledger, stem: str, archive: Archive, reading: Reading) -> Reading:
    path, shelved = _prepared(ledger, stem, archive, reading)
    write_bytes(path, shelved.to_bytes())
    with ledger.changing():
        ledger.record_reading(stem, path.parent.name, _row(shelved.document))
    return reading


def _prepared(
    ledger: Ledger, stem: str, archive: Archive, reading: Reading
) -> tuple[Path, Archive]:
    path, way = reading_path(ledger.folder, shelf_of(reading), stem), archive.document.photograph
    way = way and relative_path(followed(way, ledger.folder), path.parent)
    document = archive.document.model_copy(update={"photograph": way, "reading": reading})
    return path, Archive(document, archive.pictures)


def reading_cells(reading: Reading) -> Row:
    """How a row names its reading."""
    return {"reading": reading.kind, "round": reading.round or None}


def _row(document: Document) -> Row:
    assert document.reading is not None
    return {
        "status": "ok" if document.summary else "pending",  # for a case with no cells of its own
        "software": document.software.rpartition(" ")[2],
        **document.summary,
        **document.cells,
        **persons_cells(document.record),
        **reading_cells(document.reading),
    }
