"""Read an output folder's table back, with its figures as one array."""

import math
from array import array
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.export.columns import DISC_DIAMETER, MEASURED
from napari_vesselcrf.io.tables import Row, column_name, number, open_cells
from napari_vesselcrf.morphometry.catalogue import MEASURES

# These describe the photograph or the measuring, and not the eye.
_NOT_COMPARED = {
    *("arteries_used", "veins_used", "unmeasured_vessels", "zone_b_visible"),
    *("blur_px", "eye", "um_per_px", "scale_source"),
    *(measure.column for measure in MEASURES if measure.sd_of),
}
COMPARED = (*(column for column in MEASURED if column.name not in _NOT_COMPARED), DISC_DIAMETER)
_ALWAYS_READ = ("file", "status", "software")


@dataclass(frozen=True)
class Sheet:
    """``figures`` has a row for each of ``rows`` and a column for each of ``COMPARED``, or NaN."""

    rows: list[Row]
    figures: Array


def read_sheet(path: Path, words: Collection[str] = ()) -> Sheet:
    """Of the columns of text, only the file, the status, the software and ``words`` are kept."""
    rows, figures = [], array("d")
    with open_cells(path, ["file"]) as (header, lines):
        places = {column_name(cell): place for place, cell in enumerate(header)}
        if "status" not in places:
            raise VesselError("it is not a table of results")
        texts = {name: places.get(name) for name in (*_ALWAYS_READ, *words)}
        numbers = [(column.name, places.get(column.name)) for column in COMPARED]
        for line in lines:
            row = {name: "" if place is None else line[place] for name, place in texts.items()}
            is_measured = row["status"] == "ok"
            figures.extend(
                _figure(line[place], name) if is_measured and place is not None else math.nan
                for name, place in numbers
            )
            rows.append(row)
    return Sheet(rows, np.frombuffer(figures).reshape(len(rows), len(COMPARED)))


def _figure(cell: str, column: str) -> float:
    try:
        return float(cell or "nan")
    except ValueError:  # as after Excel has saved the table with decimal commas
        value = number({column: cell}, column)
        return math.nan if value is None else value
