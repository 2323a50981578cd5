"""The agreement on each measure, in a comparison."""

from dataclasses import astuple, dataclass

import numpy as np

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.export.columns import Column, names
from napari_vesselcrf.io.tables import Cell
from napari_vesselcrf.study import reliability
from napari_vesselcrf.study.comparisons import Comparison
from napari_vesselcrf.study.sheets import COMPARED

FEWEST_GROUPS = 3
_SAME = 1e-9  # a spread under this share of the values is only rounding
AGREEMENT = (
    Column("measure", "A column of results.csv"),
    Column("unit", "Of the measure, and of the mean, the bias, the limits and the two SD figures"),
    Column("first", "The first of the two things compared"),
    Column("second", "The second"),
    Column("n", "Photographs with both values; for repeats, eyes with at least two"),
    Column("n_values", "The values that those have"),
    Column("mean", "Of those values"),
    Column("icc_form", "`ICC(A,1)`, two-way and absolute; for repeats, `ICC(1,1)`, one-way"),
    Column("icc", "The intraclass correlation of single measurements (McGraw and Wong 1996)"),
    Column("icc_low", "The lower end of its 95% interval"),
    Column("icc_high", "The upper end"),
    Column("icc_consistency", "ICC(C,1), which ignores a constant bias; not for repeats"),
    Column("bias", "The mean of second less first; for repeats, of each eye's first two values"),
    Column("bias_low", "The lower end of its 95% interval"),
    Column("bias_high", "The upper end"),
    Column("loa_low", "The lower limit of agreement: the bias less 1.96 SD of the differences"),
    Column("loa_high", "The upper limit: the bias plus 1.96 SD"),
    Column("within_sd", "The SD of the values of one photograph or eye, pooled"),
    Column("repeatability_coefficient", "2.77 times `within_sd`"),
    Column("within_cv", "`within_sd` over the mean, for a measure that is never negative"),
    Column("not_measured", "The empty columns, each group with its reason"),
    Column("software", "The version of napari-vesselcrf that made the row"),
)


@dataclass(frozen=True)
class Agreement:
    """One measure's row of agreement.csv, and the pairs of its Bland–Altman plot."""

    column: Column
    row: dict[str, Cell]
    groups: Array  # which of the comparison's groups each pair is
    first: Array
    second: Array


def agreements(comparison: Comparison) -> list[Agreement]:
    """One for each measure that is compared."""
    return [_agreement(comparison, place, column) for place, column in enumerate(COMPARED)]


def _agreement(comparison: Comparison, place: int, column: Column) -> Agreement:
    values, groups = comparison.figures[:, place], comparison.groups
    known = np.isfinite(values)
    counts = np.bincount(groups[known], minlength=len(comparison.labels))
    kept, used = known & (counts > 1)[groups], np.flatnonzero(counts > 1)
    values, subjects = values[kept], np.repeat(np.arange(len(used)), counts[used])
    starts = np.cumsum(counts[used]) - counts[used]
    first, second = values[starts], values[starts + 1]
    row: dict[str, Cell] = dict.fromkeys(names(AGREEMENT)) | {
        "measure": column.name,
        "unit": column.unit,
        **dict(zip(("first", "second"), comparison.sides, strict=True)),
        "n": len(used),
        "n_values": len(values),
        "icc_form": "ICC(1,1)" if comparison.are_repeats else "ICC(A,1)",
    }
    if len(used) < FEWEST_GROUPS:
        what = "eyes" if comparison.are_repeats else "photographs"
        row["not_measured"] = f"all figures: fewer than {FEWEST_GROUPS} {what} have it twice"
    else:
        row |= _figures(values, subjects, np.column_stack([first, second]), comparison.are_repeats)
    return Agreement(column, row, used, first, second)


def _figures(values: Array, subjects: Array, pairs: Array, are_repeats: bool) -> dict[str, Cell]:
    differences, mean = pairs[:, 1] - pairs[:, 0], float(values.mean())
    within, reasons = reliability.within_sd(values, subjects), []
    low, high = reliability.limits_of_agreement(differences)
    row: dict[str, Cell] = {
        "mean": mean,
        **_ends("bias", reliability.bias(differences)),
        **{"loa_low": low, "loa_high": high},
        "within_sd": within,
        "repeatability_coefficient": reliability.REPEATABILITY * within,
    }
    means = np.bincount(subjects, values) / np.bincount(subjects)
    if np.ptp(means) <= _SAME * np.abs(values).max():
        reasons.append("icc, icc_consistency: the measure does not vary between photographs")
    elif are_repeats:
        row |= _ends("icc", reliability.icc_one_way(values, subjects))
        reasons.append("icc_consistency: repeat shots have no raters")
    else:
        row |= _ends("icc", reliability.icc_absolute(pairs))
        row["icc_consistency"] = reliability.icc_consistency(pairs).value
    if values.min() >= 0 and mean > 0:
        row["within_cv"] = within / mean
    else:
        reasons.append("within_cv: the measure is not positive throughout")
    return row | {"not_measured": "; ".join(reasons)}


def _ends(name: str, estimate: reliability.Estimate) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), astuple(estimate), strict=True))
