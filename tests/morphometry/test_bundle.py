import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from napari_vesselcrf.core import curves
from napari_vesselcrf.morphometry.bundle import Bundle, middle_means
from napari_vesselcrf.morphometry.stations import typical_width
from napari_vesselcrf.morphometry.tortuosity import tortuosities

COUNTS = st.lists(st.integers(2, 40), min_size=1, max_size=5)


def walks(counts):
    rng = np.random.default_rng(counts)
    return [rng.normal(1, 1, (count, 2)).cumsum(axis=0) + rng.normal(0, 50, 2) for count in counts]


@given(COUNTS)
def test_a_curve_is_treated_as_if_it_were_alone(counts):
    lines = walks(counts)
    bundle = Bundle.of(lines)
    for found, alone in (
        (bundle.evenly_spaced(1.5).points, lambda line: curves.evenly_spaced(line, 1.5)),
        (bundle.normals(), curves.normals),
        (bundle.smoothed(2).points, lambda line: Bundle.of([line]).smoothed(2).points),
        (tortuosities(bundle, 10), lambda line: tortuosities(Bundle.of([line]), 10)),
    ):
        np.testing.assert_allclose(found, np.concatenate(list(map(alone, lines))), atol=1e-6)


@given(COUNTS)
def test_smoothing_keeps_ends_and_straight_lines_however_short(counts):
    rough = Bundle.of(walks(counts))
    ends = np.append(rough.firsts, rough.lasts)
    np.testing.assert_allclose(rough.smoothed(3).points[ends], rough.points[ends])
    straight = Bundle.of([np.linspace(line[0], line[-1], len(line)) for line in walks(counts)])
    np.testing.assert_allclose(straight.smoothed(3).points, straight.points)


def test_stretches_never_join_two_curves():
    bundle = Bundle(np.arange(20.0).reshape(10, 2), np.array([6, 4]))
    stretches, origins = bundle.stretches(np.array([1, 0, 1, 1, 1, 1, 1, 1, 0, 1], bool))
    assert (stretches.points[:, 0] / 2).tolist() == [2, 3, 4, 5, 6, 7]
    assert (stretches.counts.tolist(), origins.tolist()) == ([4, 2], [0, 1])


@given(st.lists(st.integers(0, 3), max_size=30))
def test_middle_means_of_groups(groups):
    groups, values = np.array(groups, int), np.random.default_rng(groups).random(len(groups))
    expected = np.array([typical_width(values[groups == group]) for group in range(4)], float)
    np.testing.assert_allclose(middle_means(values, groups, 4), expected)
