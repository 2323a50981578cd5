import numpy as np
from phantoms import drawn_vessels
from PIL import Image

from napari_vesselcrf.batch.outputs import Outputs

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def test_classes_are_pure_colours_on_exactly_the_mask(tmp_path):
    case = drawn_vessels(
        ([0.5 - 0.3j, 1.9 + 0.4j], 11, 5),
        ([0.5 + 0.3j, 1.9 - 0.4j], 15, -5),
        ([1.5 + 0.2j, 1.5 + 0.8j], 7, 5),
    )
    picture = np.array(Image.open(Outputs(tmp_path, "eye").stage(case).files["eye_classes.png"]))
    np.testing.assert_array_equal(picture.any(axis=2), case.vessels)
    assert {tuple(colour) for colour in picture[case.vessels]} == {RED, GREEN, BLUE}
    places = ((360, 540), (440, 540), (400, 620), (442, 700))
    assert [tuple(picture[place]) for place in places] == [RED, BLUE, GREEN, RED]
