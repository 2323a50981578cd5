from dataclasses import astuple

import numpy as np
import pytest

from napari_vesselcrf.study import reliability

SHROUT_AND_FLEISS = np.array(
    [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]], float
)


def three_forms(table):
    subjects = np.repeat(np.arange(len(table)), table.shape[1])
    return (
        reliability.icc_one_way(table.ravel(), subjects),
        reliability.icc_absolute(table),
        reliability.icc_consistency(table),
    )


def test_shrout_and_fleiss():
    assert [round(icc.value, 2) for icc in three_forms(SHROUT_AND_FLEISS)] == [0.17, 0.29, 0.71]


@pytest.mark.parametrize("seed", range(4))
def test_the_same_as_pingouin(seed):
    pandas, pingouin = pytest.importorskip("pandas"), pytest.importorskip("pingouin")
    rng = np.random.default_rng(seed)
    n, k = rng.integers(8, 60), 2 + seed % 3
    table = rng.normal(size=(n, 1)) + rng.normal(0, 0.3, k) + rng.normal(0, 0.5, (n, k))
    subjects, raters = np.indices(table.shape).reshape(2, -1)
    long = pandas.DataFrame({"subject": subjects, "rater": raters, "value": table.ravel()})
    with pytest.MonkeyPatch.context() as patch:
        for option in [name for name in pingouin.options if name.startswith("round.")]:
            patch.delitem(pingouin.options, option)
        theirs = pingouin.intraclass_corr(long, "subject", "rater", "value").iloc[:3]
    expected = np.column_stack([theirs["ICC"], np.stack(theirs.iloc[:, -1])])
    np.testing.assert_allclose([astuple(icc) for icc in three_forms(table)], expected, atol=1e-9)


def test_the_interval_covers_the_truth_when_eyes_have_unequal_numbers_of_shots():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(600):
        subjects = np.repeat(np.arange(25), rng.integers(2, 6, 25))
        values = rng.normal(0, 2, 25)[subjects] + rng.normal(0, 1, len(subjects))
        icc = reliability.icc_one_way(values, subjects)
        covered += icc.low < 4 / 5 < icc.high
    assert 0.92 < covered / 600 < 0.98


def test_identical_and_shifted_readings():
    values = np.array([1.0, 2, 4, 8])
    same, shifted = (np.column_stack([values, values + shift]) for shift in (0, 1))
    assert astuple(reliability.icc_absolute(same)) == (1, 1, 1)
    assert reliability.icc_consistency(shifted).value == pytest.approx(1)
    low, value, high = np.array(astuple(reliability.icc_absolute(shifted)))[[1, 0, 2]]
    assert 0 < low < value < high < 1
