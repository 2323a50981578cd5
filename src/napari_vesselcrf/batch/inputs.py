"""Find a cohort's photographs, and any settings given for each one."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from napari_vesselcrf.batch.job import Settings
from napari_vesselcrf.batch.ledger import FILE_NAME
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.images import is_image_file
from napari_vesselcrf.io.tables import number, read_table

_OWN_ENDINGS = "_vessels.png"
_COLUMNS = {
    "disc_diameter": ("disc_diameter_px", "disc_diameter"),
    "calibre": ("calibre_px", "calibre"),
    "microns_per_pixel": ("um_per_px", "microns_per_pixel"),
}


def find_inputs(paths: Sequence[Path]) -> dict[Path, str]:
    """Each photograph once, with its label: its name, or its path below the folder given."""
    found: dict[Path, str] = {}
    for path in paths:
        if not path.is_dir():
            found.setdefault(path.resolve(), path.name)
            continue
        for root, folders, names in os.walk(path):
            is_output = FILE_NAME in names
            folders[:] = sorted(
                name
                for name in folders
                if not name.startswith(".") and not (is_output and name == "thumbnails")
            )
            for file in (Path(root, name) for name in sorted(names)):
                if is_image_file(file) and not (is_output and file.name.endswith(_OWN_ENDINGS)):
                    found.setdefault(file.resolve(), file.relative_to(path).as_posix())
    if not found:
        raise VesselError(f"There are no photographs in {', '.join(map(str, paths))}.")
    return found


def settings_from_table(
    table: Path, inputs: dict[Path, str], defaults: Settings
) -> dict[Path, Settings]:
    """Rows name a photograph by its label, its file name or its stem."""
    by_name: dict[str, set[Path]] = {}
    for source, label in inputs.items():
        # Spreadsheets drop the leading zeros of a name that is all digits.
        for name in (label, source.name, source.stem, re.sub(r"^0+(?=\d+$)", "", source.stem)):
            by_name.setdefault(_spelling(name), set()).add(source)
    settings: dict[Path, Settings] = {}
    unmatched = []
    for row in read_table(table, "file"):
        if not any(column in row for columns in _COLUMNS.values() for column in columns):
            expected = ", ".join(columns[0] for columns in _COLUMNS.values())
            raise VesselError(f"{table.name} needs at least one of the columns {expected}.")
        sources = by_name.get(_spelling(row["file"]), set())
        if len(sources) > 1 or sources & settings.keys():
            raise VesselError(
                f"'{row['file']}' in {table.name} is not unique to one row and one file."
            )
        if not sources and row["file"]:
            unmatched.append(row["file"])
        given: dict = {
            name: value
            for name, columns in _COLUMNS.items()
            for column in columns
            if (value := number(row, column)) is not None
        }
        settings |= dict.fromkeys(sources, replace(defaults, **given))
    if not settings:
        raise VesselError(f"No row of {table.name} names one of the photographs.")
    if unmatched and (unlisted := [label for s, label in inputs.items() if s not in settings]):
        raise VesselError(
            f"{table.name} has no row for {unlisted[0]}, and its row '{unmatched[0]}' names no "
            "photograph; correct the name, or add an empty row for the photograph."
        )
    return settings


def _spelling(name: str) -> str:
    return normalize("NFKC", name).replace("\\", "/").casefold()
