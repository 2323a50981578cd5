"""The one writer of an output folder, for the command line and the panel alike.

A row is set to pending before its files change, so no interruption leaves it over other files.
A file that is not as we wrote it is never replaced, only renamed.
"""

import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from napari_vesselcrf.batch.ledger import ANY_DIGEST, FILE_NAME, Ledger
from napari_vesselcrf.batch.outputs import Outputs, Staged
from napari_vesselcrf.batch.readings import keep_reading, reading_cells, shelf_of
from napari_vesselcrf.case.archive import Archive
from napari_vesselcrf.case.writer import OTHER_VERSION, locked, remove, store, stored
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.overview import FIRST_PAGE
from napari_vesselcrf.export.rows import PENDING, Row, persons_cells
from napari_vesselcrf.io.files import PARTIAL, checksum, reporting_write_errors

TABLE, READINGS_TABLE, REGIONS_TABLE = "results.csv", "readings.csv", "regions.csv"
WORKBOOK, DICTIONARY, METHODS = "results.xlsx", "dictionary.csv", "methods.txt"
SUMMARIES = (READINGS_TABLE, REGIONS_TABLE, DICTIONARY, METHODS, WORKBOOK, TABLE)
ABANDONED_AFTER = 3600  # seconds
_OUR_MARKS = {TABLE: b"file,status,message,", FIRST_PAGE: b"<title>Overview: "}


def publish(
    ledger: Ledger,
    stem: str,
    staged: Staged,
    recipe: str = "",
    seen: Collection[str] = (),
    *,
    settles: bool = False,
) -> Path | None:
    """Take in a case with its files and its row. It ``settles`` if it decides between readings.

    Returns
    -------
    Path or None
        Where work that was there, and whose fingerprint was not ``seen``, now is.
    """
    assert staged.case is not None
    outputs = Outputs(ledger.folder, stem)
    try:
        with locked(ledger.folder):
            present, archive = stored(outputs.case), Archive.read(staged.case)
            with ledger.changing():
                ledger.record(stem, PENDING)
            reading = keep_reading(ledger, stem, present, archive, settles)
            other = None if _is_same_work(present, archive) else store(outputs.case, archive, seen)
            replace_files(ledger, outputs.names, staged.files)
            with ledger.changing():
                row = {**staged.row, **reading_cells(reading)}
                ledger.record(stem, row, recipe, staged.checksum)
                ledger.record_regions(stem, staged.regions)
                ledger.put_in_results(stem, shelf_of(reading))
            return other
    finally:
        staged.discard()


def publish_failure(ledger: Ledger, stem: str, row: Row) -> None:
    """Record a failure. The files of an earlier result go, unless a person worked on it."""
    with locked(ledger.folder):
        with ledger.changing():
            with suppress(VesselError):
                if present := stored(Outputs(ledger.folder, stem).case):
                    row = {**row, **persons_cells(present.document.record)}
            ledger.record(stem, row)
        discard_outputs(ledger, stem)


def discard_outputs(ledger: Ledger, stem: str) -> bool:
    """Delete an entry's files, and say so; not if its case holds work or cannot be read."""
    outputs = Outputs(ledger.folder, stem)
    with suppress(VesselError):
        remove(outputs.case, seen=())
    if outputs.case.exists():
        return False
    replace_files(ledger, outputs.names, {})
    return True


def check_folder_is_free(folder: Path) -> None:
    """Refuse to start a ledger in a folder where the user has files under our summaries' names."""
    if (folder / FILE_NAME).exists():
        return
    for name in (FIRST_PAGE, *SUMMARIES):
        # Those with no mark of their own are ours if the results beside them are.
        witness = folder / (name if name in _OUR_MARKS else TABLE)
        if (folder / name).is_file() and not _is_ours(witness):
            raise VesselError(
                f"{folder} already has a {name} that vesselcrf did not write; choose another "
                "folder for the results, or rename that file."
            )


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with reporting_write_errors(path), path.open("rb") as stream:
        return _OUR_MARKS[path.name] in stream.read(1000)


def sweep(folder: Path) -> None:
    """Delete the unfinished files of runs that were killed."""
    for path in folder.glob(f".*{PARTIAL}"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > ABANDONED_AFTER:
                path.unlink()


def _is_same_work(present: Archive | None, new: Archive) -> bool:
    """A person's case is written again only if it changed, or its photograph moved."""
    if present is None or not present.document.record.holds_work:
        return False
    in_place = present.document.photograph == new.document.photograph
    return in_place and present.fingerprint == new.fingerprint


def replace_files(ledger: Ledger, names: list[str], new: Mapping[str, Path]) -> None:
    """Each of ``names`` gets its ``new`` contents, or is deleted if it has none."""
    claims = {name: [checksum(path)] for name, path in new.items()}
    for name in names:
        path = ledger.folder / name
        with reporting_write_errors(path):
            if not path.is_file():
                continue
            digest = checksum(path)
            is_ours = {digest, ANY_DIGEST} & {*ledger.digests(name), *claims.get(name, ())}
            if is_ours and name in new:
                claims[name].append(digest)  # until the new file is in its place
            elif is_ours:
                path.unlink()
            elif name in new:
                path.replace(path.with_name(f"{OTHER_VERSION[1:]}{digest[:8]}.{path.name}"))
    with ledger.changing():
        ledger.claim(claims)
    for name, partial in new.items():
        path = ledger.folder / name
        with reporting_write_errors(path):
            path.parent.mkdir(exist_ok=True)
            partial.replace(path)
