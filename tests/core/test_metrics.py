import numpy as np
import pytest

from napari_vesselcrf.core.metrics import score


def test_metrics_count_only_inside_the_field():
    truth, found, fov = np.zeros((3, 20, 20), bool)
    truth[4], found[4, :10], found[8, :5], found[15], fov[:10] = True, True, True, True, True
    scores = score(found, truth, fov, reflex=truth).by_column()
    expected = {
        "Se": 0.5,
        "Sp": 175 / 180,
        "Pr": 2 / 3,
        "F1": 4 / 7,
        "clDice": 4 / 7,
        "Reflex miss": 0.5,
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert scores["MCC"] == pytest.approx(np.corrcoef(found[fov], truth[fov])[0, 1])
