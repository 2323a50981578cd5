"""Excel workbooks, which open rightly whatever the computer's language and decimal mark."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from napari_vesselcrf.io.files import PathLike, writing
from napari_vesselcrf.io.tables import Cell, plain

Sheet = tuple[Sequence[str], Iterable[Mapping[str, Cell]]]  # its columns and its rows

_UNDATED = datetime(2000, 1, 1)  # so that equal tables give equal files
_NARROWEST, _WIDTH_OF_FIRST = 10, 28  # characters
_QUANTITY = re.compile(r"[+-]?(0|[1-9]\d{0,10})(\.\d+)?")  # not 007, nor a long identifier


def write_workbook(path: PathLike, sheets: Mapping[str, Sheet], typed: Sequence[str] = ()) -> None:
    """Write each sheet under its name. Text stays text, but for numbers in ``typed`` columns."""
    from xlsxwriter import Workbook

    with writing(path) as stream, Workbook(stream, {"constant_memory": True}) as book:
        book.set_properties({"created": _UNDATED})
        bold = book.add_format({"bold": True})
        for name, (columns, rows) in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 1)
            for place, column in enumerate(columns):
                width = max(len(column) + 2, _NARROWEST if place else _WIDTH_OF_FIRST)
                sheet.set_column(place, place, width)
                sheet.write_string(0, place, column, bold)
            for line, row in enumerate(rows, 1):
                for place, column in enumerate(columns):
                    cell = plain(row.get(column))
                    if column in typed and isinstance(cell, str) and _QUANTITY.fullmatch(cell):
                        cell = float(cell)
                    if isinstance(cell, int | float):
                        sheet.write_number(line, place, cell)
                    elif cell:
                        sheet.write_string(line, place, cell)
