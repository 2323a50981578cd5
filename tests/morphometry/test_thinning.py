import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from napari_vesselcrf.morphometry.thinning import Thinning

POINT = st.tuples(st.integers(0, 399), st.integers(0, 399))
STROKE = st.tuples(
    POINT, st.tuples(*[st.integers(-40, 40)] * 2), st.integers(0, 1), st.integers(1, 70)
)


@given(st.integers(0, 5), st.lists(STROKE, min_size=1, max_size=3))
def test_thinning_around_an_edit_gives_what_thinning_afresh_does(seed, strokes):
    rng, canvas = np.random.default_rng(seed), np.zeros((400, 400), np.uint8)
    for start, end in rng.integers(0, 400, (12, 2, 2)).tolist():
        cv2.line(canvas, start, end, 1, int(rng.integers(2, 10)))
    scores = 200 * cv2.GaussianBlur(rng.normal(size=(400, 400)).astype(np.float32), (0, 0), 12)
    thinning = Thinning.of(canvas > 0, scores)
    for start, step, paint, width in strokes:
        cv2.line(canvas, start, np.add(start, step).tolist(), paint, width)
        thinning, afresh = (
            Thinning.of(canvas > 0, scores, thinning),
            Thinning.of(canvas > 0, scores),
        )
        assert [path.tolist() for path in thinning.paths] == [p.tolist() for p in afresh.paths]


def test_a_blot_far_thicker_than_any_vessel_is_no_exception():
    canvas, scores = np.zeros((500, 500), np.uint8), np.ones((500, 500), np.float32)
    cv2.rectangle(canvas, (100, 150), (400, 350), 1, 3)
    before = Thinning.of(canvas > 0, scores)
    cv2.rectangle(canvas, (100, 150), (400, 350), 1, cv2.FILLED)
    found, afresh = Thinning.of(canvas > 0, scores, before), Thinning.of(canvas > 0, scores)
    assert [path.tolist() for path in found.paths] == [path.tolist() for path in afresh.paths]
