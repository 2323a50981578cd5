"""CSV tables, as spreadsheets save and open them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.files import PathLike, reading, writing

Cell = str | int | float | bool | None
Row = dict[str, str]

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def read_table(path: PathLike, key: str) -> list[Row]:
    """The rows under the header that has column ``key``, with names in lower_snake_case."""
    header, lines = read_cells(path, [key])
    return [dict(zip(map(column_name, header), cells, strict=True)) for cells in lines]


def read_cells(path: PathLike, keys: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """The header as it was typed, and the cells of each line under it.

    Parameters
    ----------
    path : path-like
        UTF-8 text, with commas, semicolons or tabs.
    keys : sequence of str
        The header is the first line that has one of these columns; titles above it are skipped.
    """
    with reading(path, "a UTF-8 CSV table") as file:
        text = file.read_text(encoding="utf-8-sig")
        for delimiter in ";\t,":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            lines = (line for line in reader if any(cell.strip() for cell in line))
            for header in lines:
                if any(column_name(cell) in keys for cell in header):
                    return header, [_cells(line, len(header), reader.line_num) for line in lines]
        raise VesselError(f"it has no column named '{keys[0]}'")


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
    with writing(path) as stream:
        # Excel needs a byte order mark to see UTF-8, but it would spoil the first name for scripts.
        text = io.TextIOWrapper(stream, "utf-8", "replace", newline="")
        writer = csv.writer(text)
        writer.writerow(columns)
        writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
        text.detach()


def _cell(value: Cell) -> Cell:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return float(f"{value:.6g}")
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return "'" + value  # or a spreadsheet would run it as a formula
    return value


def _unquoted(text: str) -> str:
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS) else text
