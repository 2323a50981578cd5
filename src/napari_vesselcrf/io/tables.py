"""CSV tables, as spreadsheets save and open them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.files import PathLike, reading, writing
from napari_vesselcrf.io.recognition import check_not_a_picture

Cell = str | int | float | bool | None
Row = dict[str, str]

ROW_NUMBER = "row"
_MOST_TITLE_LINES = 200
_SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def read_cells(path: PathLike, keys: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """The header as it was typed, and the cells of each line under it.

    Parameters
    ----------
    path : path-like
        UTF-8 text, with commas, semicolons or tabs.
    keys : sequence of str
        The header is the first line that has one of these columns; titles above it are skipped.
    """
    with open_cells(path, keys) as (header, lines):
        return header, list(lines)


@contextmanager
def open_cells(
    path: PathLike, keys: Sequence[str]
) -> Iterator[tuple[list[str], Iterator[list[str]]]]:
    """As `read_cells`, but line by line, for a table too large to hold as text."""
    with reading(path, "a UTF-8 CSV table") as file, _utf8_text(file) as text:
        for delimiter in ";\t,":
            text.seek(0)
            reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
            lines = (line for line in reader if any(cell.strip() for cell in line))
            for header in islice(lines, _MOST_TITLE_LINES):
                if any(column_name(cell) in keys for cell in header):
                    yield header, (_cells(line, len(header), reader.line_num) for line in lines)
                    return
        raise VesselError(f"it has no column named '{keys[0]}'")


@contextmanager
def _utf8_text(file: Path) -> Iterator[TextIO]:
    try:
        with file.open(encoding="utf-8-sig") as text:
            yield text
    except UnicodeDecodeError:
        raise VesselError("it is in another format; in Excel, save it as CSV UTF-8") from None


def column_name(cell: str) -> str:
    """A header's cell in lower_snake_case: ``µm/px`` is ``um_per_px``."""
    return re.sub(r"\W+", "_", re.sub("[µμ]", "u", cell.lower()).replace("/", " per ")).strip("_")


def _cells(line: list[str], width: int, place: int) -> list[str]:
    if any(cell.strip() for cell in line[width:]):
        raise VesselError(f"line {place} has more cells than the header")
    return [_unquoted(cell.strip()) for cell in [*line, *[""] * width][:width]]


def number(row: Row, column: str) -> float | None:
    """The cell as a number, with a decimal point or comma; None if it is empty or absent."""
    text = row.get(column, "")
    if text.upper() in ("", "NA", "N/A"):
        return None
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise VesselError(
            f"'{text}' in column {column} could hold a decimal comma or a thousands separator; "
            "write it with a decimal point, or with no separator."
        )
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise VesselError(f"'{text}' in column {column} is not a number.")
    return value


def write_table(path: PathLike, columns: Sequence[str], rows: Iterable[Mapping[str, Cell]]) -> None:
    """Write ``columns`` of ``rows`` as UTF-8 CSV, with no text that would run as a formula."""
    _write(path, "utf-8", columns, rows)


def write_sheet(path: PathLike, columns: Sequence[str], rows: Iterable[Mapping[str, Cell]]) -> None:
    """As `write_table`, for a table that people also open in Excel.

    Excel needs a byte order mark to see UTF-8, and a script that expects none takes it for part
    of the first column's name. So that column only numbers the rows.
    """
    numbered = ({**row, ROW_NUMBER: number} for number, row in enumerate(rows, 1))
    _write(path, "utf-8-sig", (ROW_NUMBER, *columns), numbered)


def plain(value: Cell) -> Cell:
    """A cell as every table shows it: yes or no, and figures to six digits."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return float(f"{value:.6g}") if isinstance(value, float) else value


def _write(
    path: PathLike, encoding: str, columns: Sequence[str], rows: Iterable[Mapping[str, Cell]]
) -> None:
    check_not_a_picture(path)
    with writing(path) as stream:
        text = io.TextIOWrapper(stream, encoding, "replace", newline="")
        writer = csv.writer(text)
        writer.writerow(map(_cell, columns))
        writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
        text.detach()


def _cell(value: Cell) -> Cell:
    if not isinstance(value, str):
        return plain(value)
    could_run = value.startswith(_FORMULA_STARTS) and not _SIGNED_NUMBER.fullmatch(value)
    return "'" + value if could_run else value  # or a spreadsheet would run it as a formula


def _unquoted(text: str) -> str:
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS) else text
