"""How well measurements of the same things agree: McGraw and Wong (1996), Bland and Altman."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri, stdtrit

from napari_vesselcrf.core.arrays import Array

LIMITS = 1.96  # SDs of the differences, to each side of their mean
REPEATABILITY = 2.77  # within-subject SDs
_UPPER = 0.975  # the quantile that ends a 95% interval


@dataclass(frozen=True)
class Estimate:
    """A figure and the ends of its 95% interval."""

    value: float
    low: float
    high: float


def icc_absolute(table: Array) -> Estimate:
    """ICC(A,1), which is Shrout and Fleiss's (2,1), of n subjects in rows by k raters."""
    (n, k), (subjects, raters, error) = table.shape, _mean_squares(table)
    icc = (subjects - error) / (subjects + (k - 1) * error + k * (raters - error) / n)
    if icc >= 1:
        return Estimate(1.0, 1.0, 1.0)
    a = k * icc / (n * (1 - icc))
    of_raters, of_error = a * raters, (1 + a * (n - 1)) * error
    freedom = (of_raters + of_error) ** 2 / (
        of_raters**2 / (k - 1) + of_error**2 / ((n - 1) * (k - 1))
    )
    low, high = (
        n * (share - error) / (k * raters + (k * n - k - n) * error + n * share)
        for share in (
            subjects / fdtri(n - 1, freedom, _UPPER),
            subjects * fdtri(freedom, n - 1, _UPPER),
        )
    )
    return Estimate(float(icc), float(low), float(high))


def icc_consistency(table: Array) -> Estimate:
    """ICC(C,1), which is Shrout and Fleiss's (3,1). A constant bias does not lower it."""
    (n, k), (subjects, _, error) = table.shape, _mean_squares(table)
    return _from_ratio(subjects, error, (n - 1, (n - 1) * (k - 1)), k)


def icc_one_way(values: Array, subjects: Array) -> Estimate:
    """ICC(1,1), where ``subjects`` numbers each value's subject from 0. Their counts may differ."""
    counts, total = np.bincount(subjects), len(values)
    n, means = len(counts), np.bincount(subjects, values) / counts
    between = np.sum(counts * (means - values.mean()) ** 2) / (n - 1)
    usual_count = (total - np.sum(counts**2) / total) / (n - 1)
    return _from_ratio(between, within_sd(values, subjects) ** 2, (n - 1, total - n), usual_count)


def within_sd(values: Array, subjects: Array) -> float:
    """The SD of one subject's values, pooled over all subjects."""
    counts = np.bincount(subjects)
    residuals = values - (np.bincount(subjects, values) / counts)[subjects]
    return math.sqrt(np.sum(residuals**2) / (len(values) - len(counts)))


def bias(differences: Array) -> Estimate:
    """Their mean."""
    n, mean = len(differences), float(differences.mean())
    reach = float(stdtrit(n - 1, _UPPER) * differences.std(ddof=1) / math.sqrt(n))
    return Estimate(mean, mean - reach, mean + reach)


def limits_of_agreement(differences: Array) -> tuple[float, float]:
    """Between which 95% of differences are expected."""
    mean, reach = float(differences.mean()), LIMITS * float(differences.std(ddof=1))
    return mean - reach, mean + reach


def _mean_squares(table: Array) -> tuple[float, float, float]:
    """Between subjects, between raters, and of what is left."""
    (n, k), centred = table.shape, table - table.mean()
    rows, columns = centred.mean(axis=1, keepdims=True), centred.mean(axis=0)
    error = np.sum((centred - rows - columns) ** 2) / ((n - 1) * (k - 1))
    return k * np.sum(rows**2) / (n - 1), n * np.sum(columns**2) / (k - 1), error


def _from_ratio(between: float, error: float, freedom: tuple[int, int], k: float) -> Estimate:
    shares = (
        between,
        between / fdtri(*freedom, _UPPER),
        between * fdtri(*freedom[::-1], _UPPER),
    )
    return Estimate(*(float((share - error) / (share + (k - 1) * error)) for share in shares))
