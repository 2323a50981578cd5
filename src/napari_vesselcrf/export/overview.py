"""A folder at a glance: counts, distributions, and the photographs, most doubtful first."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.export.axes import Axis
from napari_vesselcrf.export.columns import RESULTS
from napari_vesselcrf.export.rows import Row
from napari_vesselcrf.export.tally import Tally
from napari_vesselcrf.export.templating import write_page

FIRST_PAGE = "overview.html"
THUMBNAILS_PER_PAGE = 500
_LEFT, _RIGHT, _FLOOR, _TALLEST = 8, 192, 62, 58  # in a chart of 200 by 78
_FEWEST_BINS, _MOST_BINS = 8, 30
_WHY_NO_AVR = re.compile(r"\bavr\b[\w, ]*: ([^;]+)")  # in a cell of not_measured


@dataclass(frozen=True)
class _Histogram:
    title: str
    count: int
    quartiles: list[float]
    bars: list[tuple[float, float, float, float]]  # left, top, width, height
    ticks: list[tuple[float, str]]


def page_names(total: int) -> list[str]:
    """The files that an overview of ``total`` photographs takes."""
    later = range(2, math.ceil(total / THUMBNAILS_PER_PAGE) + 1)
    return [FIRST_PAGE, *(f"overview_{number}.html" for number in later)]


def write_overview(
    pages: Mapping[str, Path], tally: Tally, ranked: Iterator[Row], thumbnails: Path
) -> None:
    """Write the pages, each to the path given for its name. ``ranked`` are the rows, in order."""
    titles = {column.name: column.title for column in RESULTS}
    charts = [_histogram(titles[name], np.array(v)) for name, v in tally.values.items() if v]
    for name, path in pages.items():
        rows = [
            {
                **row,
                "pictured": (thumbnails / f"{row['output']}.jpg").exists(),
                "why_no_avr": _WHY_NO_AVR.findall(str(row.get("not_measured")))[:1],
            }
            for row in islice(ranked, THUMBNAILS_PER_PAGE)
        ]
        write_page(
            path, "overview.html", rows=rows, pages=[*pages], here=name, tally=tally, charts=charts
        )


def _histogram(title: str, values: Array) -> _Histogram:
    axis = Axis.around(values, _LEFT, _RIGHT)
    bins = np.clip(round(2 * len(values) ** (1 / 3)), _FEWEST_BINS, _MOST_BINS)
    counts, edges = np.histogram(values, bins, (axis.low, axis.high))
    width, heights = round((_RIGHT - _LEFT) / bins - 1, 1), _TALLEST * counts / counts.max()
    bars = [
        (left, round(_FLOOR - height, 1), width, round(height, 1))
        for left, height in zip(axis.place(edges[:-1]).tolist(), heights.tolist(), strict=True)
        if height
    ]
    quartiles = np.percentile(values, (25, 50, 75)).tolist()
    return _Histogram(title, len(values), quartiles, bars, axis.ticks)
