from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from napari_vesselcrf.export.art import Tag, placed


@given(st.lists(st.tuples(st.floats(0, 60), st.floats(0, 60)), max_size=4), st.floats(0.2, 5))
def test_crowded_labels_keep_apart_and_near_their_points(points, pixel):
    tags = [Tag(np.array(point), "14.7 px") for point in points]
    centres = [centre / pixel for _, centre in placed(tags, pixel)]
    assert all((np.abs(a - b) >= tags[0].size).any() for a, b in combinations(centres, 2))
    assert all(np.hypot(*c - t.point / pixel) < 80 for t, c in zip(tags, centres, strict=True))
