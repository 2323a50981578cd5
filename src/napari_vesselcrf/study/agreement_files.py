"""Write a comparison as a table, and as a page with Bland–Altman plots."""

from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.export.axes import Axis
from napari_vesselcrf.export.columns import names
from napari_vesselcrf.export.templating import write_page
from napari_vesselcrf.io.tables import write_sheet
from napari_vesselcrf.study.agreement import AGREEMENT, Agreement, agreements
from napari_vesselcrf.study.comparisons import Comparison
from napari_vesselcrf.study.disputes import COMPARED as HEADLINES

TABLE, PAGE = "agreement.csv", "agreement.html"
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 294, 6, 160  # in a chart of 300 by 192
_MOST_LISTED = 10
_CROWD = 500  # more dots than this are drawn smaller, on a grid


@dataclass(frozen=True)
class _Plot:
    agreement: Agreement
    dots: str  # an SVG path
    dot_size: int
    across: Axis
    up: Axis


def write_agreement(folder: Path, comparison: Comparison) -> list[Agreement]:
    """Write both files into ``folder``, and give what they say."""
    found, software = agreements(comparison), version("napari-vesselcrf")
    write_sheet(folder / TABLE, names(AGREEMENT), (a.row | {"software": software} for a in found))
    measured = [agreement for agreement in found if agreement.row["bias"] is not None]
    write_page(
        folder / PAGE,
        "agreement.html",
        comparison=comparison,
        plots=[_plot(agreement) for agreement in measured],
        too_few=[agreement.column.title for agreement in found if agreement.row["bias"] is None],
        largest=_largest(comparison, found),
        columns=AGREEMENT,
    )
    return found


def _plot(agreement: Agreement) -> _Plot:
    first, second, row = agreement.first, agreement.second, agreement.row
    means, differences = (first + second) / 2, second - first
    across = Axis.around(means, _LEFT, _RIGHT)
    shown = np.append(differences, [0, float(row["loa_low"] or 0), float(row["loa_high"] or 0)])
    up = Axis.around(shown, _BOTTOM, _TOP)
    x, y, crowded = across.place(means), up.place(differences), len(means) > _CROWD
    if crowded:  # so that the page's size does not grow with the study's
        taken = np.zeros((_RIGHT + 1, _BOTTOM + 1), bool)
        taken[_even(x), _even(y)] = True
        x, y = np.nonzero(taken)
    dots = "".join(f"M{a:g} {b:g}h0" for a, b in zip(x.tolist(), y.tolist(), strict=True))
    return _Plot(agreement, dots, 3 if crowded else 6, across, up)


def _even(places: Array) -> Array:
    return 2 * np.round(places / 2).astype(int)


def _largest(comparison: Comparison, found: list[Agreement]) -> list[tuple]:
    """The groups whose equivalents or AVR differ most: label, measure, both values, and share."""
    worst: dict[int, tuple] = {}
    for agreement in (a for a in found if a.column.name in HEADLINES):
        first, second = agreement.first, agreement.second
        shares = 2 * np.abs(second - first) / (first + second)
        for index in np.argsort(-shares, kind="stable")[:_MOST_LISTED]:
            group, share = int(agreement.groups[index]), float(shares[index])
            if share > worst.get(group, (0,))[-1]:
                values = (float(first[index]), float(second[index]))
                worst[group] = (comparison.labels[group], agreement.column.title, *values, share)
    return sorted(worst.values(), key=lambda line: -line[-1])[:_MOST_LISTED]
