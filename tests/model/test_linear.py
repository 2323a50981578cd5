import numpy as np
from phantoms import across, band

import napari_vesselcrf as vc


def test_the_paper_model_does_not_hollow_out_a_vessel_with_a_reflex(fundus):
    distance = across(706, 80)[0] - 40
    vessel = band(distance, 11, 0.7) - 1.3 * np.exp(-0.5 * (distance / 0.8) ** 2)
    image = (fundus * (1 - vessel[..., None] * [0.1, 0.3, 0.1])).clip(0, 255).astype(np.uint8)
    found = vc.segment(image, model="paper", disc_diameter=150, calibre=11).vessels
    assert found[:, 250:550][np.abs(distance[:, 250:550]) < 0.7].mean() > 0.9
