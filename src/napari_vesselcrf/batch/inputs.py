"""Find a cohort's photographs, and any settings given for each one."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from napari_vesselcrf.batch.folder import SUMMARIES
from napari_vesselcrf.batch.ledger import FILE_NAME, TableRow
from napari_vesselcrf.batch.readings import READINGS
from napari_vesselcrf.case.scale import check_scale
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export import columns
from napari_vesselcrf.io.file_tables import Say, rows_for_files, say_nothing
from napari_vesselcrf.io.files import real_path
from napari_vesselcrf.io.names import legible
from napari_vesselcrf.io.recognition import (
    is_dicom_document,
    passed_over_sentences,
    reason_to_pass_over,
    unreadable,
)
from napari_vesselcrf.io.tables import ROW_NUMBER, Row, column_name, number

_OWN_ENDINGS = (
    *("_vessels.png", "_classes.png", "_segments.csv", "_calipers.csv", "_by_hand.csv"),
    *(".vesselcrf", ".html", *SUMMARIES, FILE_NAME),
)
AGREEMENT = "agreement"
_OWN_FOLDERS = ("thumbnails", READINGS, AGREEMENT)
_DECIMAL_COMMA = re.compile(r"[+-]?(\d+,(\d{1,2}|\d{4,})|0,\d{3})")  # 1,234 may be thousands
_SETTING_OF_COLUMN = {
    "disc_diameter_px": "disc_diameter",
    "calibre_px": "calibre",
    "um_per_px": "microns_per_pixel",
}

Seen = tuple[Path, str | None]  # a file or folder, and any reason to pass it over


def find_inputs(paths: Sequence[Path], *, say: Say = say_nothing) -> dict[Path, str]:
    """Find each photograph once.

    Parameters
    ----------
    paths : sequence of Path
        Files, and folders to search to any depth and through links.
    say : callable, optional
        Gets one sentence for each reason that something was passed over. Hidden files and our
        own outputs go unmentioned.

    Returns
    -------
    dict
        By resolved path, each photograph's label: its name, or its path below the folder given.

    Raises
    ------
    VesselError
        If there are no photographs.
    """
    found: dict[Path, str] = {}
    passed_over = defaultdict(list)
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises where access is denied
            seen = _search(path)
        else:
            seen = iter([(path, reason_to_pass_over(path) if is_dicom_document(path) else None)])
        for file, reason in seen:
            label = legible(file.name if file == path else file.relative_to(path).as_posix())
            if reason:
                passed_over[reason].append(label)
            else:
                found.setdefault(real_path(file), label)
    sentences = passed_over_sentences(passed_over)
    if not found:
        places = legible(", ".join(map(str, paths)))
        raise VesselError(" ".join([f"There are no photographs in {places}.", *sentences]))
    for sentence in sentences:
        say(sentence)
    return found


def _search(top: Path) -> Iterator[Seen]:
    """Linked folders come last, so that a photograph keeps the label of its own place."""
    starts, visited, outside = [top], set(), real_path(top).parents
    errors: list[OSError] = []
    for start in starts:
        if real_path(start) in outside:
            yield start, "a link to a folder above the one given"
            continue
        for root, folders, names in os.walk(start, onerror=errors.append):
            if (place := real_path(Path(root))) in visited:
                folders.clear()
                continue
            visited.add(place)
            is_output = FILE_NAME in names
            folders[:] = sorted(
                name
                for name in folders
                if not name.startswith(".") and not (is_output and name in _OWN_FOLDERS)
            )
            starts += map(Path, filter(os.path.islink, (Path(root, name) for name in folders)))
            for name in sorted(names):
                if not name.startswith(".") and not (is_output and name.endswith(_OWN_ENDINGS)):
                    yield Path(root, name), reason_to_pass_over(Path(root, name))
    for error in errors:
        yield Path(error.filename), unreadable(error)


def read_table_rows(
    table: Path, inputs: dict[Path, str], *, say: Say = say_nothing
) -> dict[Path, TableRow]:
    """The row of each input that has one in ``table``; see `rows_for_files`."""
    rows = rows_for_files(table, "file", list(_SETTING_OF_COLUMN), inputs, say, keep_others=True)
    ours = {ROW_NUMBER, *columns.names(columns.READINGS)}
    headers = {
        name: f"your_{name}" if column_name(name) in ours else name
        for name in next(iter(rows.values()))
        if name not in ("file", *_SETTING_OF_COLUMN)
    }
    return {
        source: TableRow(
            _settings_in(row, table),
            {header: with_decimal_point(row[name]) for name, header in headers.items()},
        )
        for source, row in rows.items()
    }


def _settings_in(row: Row, table: Path) -> dict[str, float]:
    try:
        values = {setting: number(row, column) for column, setting in _SETTING_OF_COLUMN.items()}
        check_scale(values["microns_per_pixel"])
    except VesselError as error:
        raise VesselError(f"{table.name}, row {row['file']!r}: {error}") from None
    return {setting: value for setting, value in values.items() if value is not None}


def with_decimal_point(cell: str) -> str:
    """Our tables have decimal points throughout."""
    return cell.replace(",", ".") if _DECIMAL_COMMA.fullmatch(cell) else cell
