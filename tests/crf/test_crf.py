import cv2
import numpy as np
import pytest

import napari_vesselcrf as vc
from napari_vesselcrf.crf import Crf


def brute_force(crf, score, feature):
    positions = np.indices(score.shape).reshape(2, -1) / crf.theta_p
    points = np.column_stack([*positions, feature.ravel() / crf.theta_f])
    kernel = np.exp(-0.5 * ((points[:, None] - points) ** 2).sum(axis=2))
    kernel /= np.sqrt(np.outer(kernel.sum(axis=0), kernel.sum(axis=1)))
    log_odds = score.ravel()
    for _ in range(crf.iterations):
        log_odds = score.ravel() + crf.weight * kernel @ np.tanh(log_odds / 2)
    return log_odds.reshape(score.shape)


@pytest.mark.parametrize(
    ("seed", "weight", "theta_p"), [(0, 1, 2), (1, 2, 4), (2, 3, 9), (3, 0.5, 1.5)]
)
def test_inference_agrees_with_every_pair_summed(seed, weight, theta_p):
    rng = np.random.default_rng(seed)
    feature = cv2.GaussianBlur(rng.standard_normal((31, 40), np.float32), (0, 0), 2) * 6
    score = 3 * feature + 2 * rng.standard_normal(feature.shape, np.float32)
    crf = Crf(weight=weight, theta_p=theta_p, theta_f=0.7)
    found, exact = crf.solve(score, feature), brute_force(crf, score, feature)
    assert np.abs(found - exact).mean() < 0.07 * np.abs(score - exact).mean()
    assert ((found > 0) == (exact > 0)).mean() > 0.99


def test_inference_agrees_with_pydensecrf_on_a_photograph(fundus):
    pytest.importorskip("pydensecrf", reason="the pydensecrf extra needs a compiler")
    ours, theirs = (vc.segment(fundus, model="paper", engine=e) for e in ("builtin", "pydensecrf"))
    assert (ours.vessels == theirs.vessels)[ours.fov].mean() > 0.995
    assert not np.array_equal(ours.probability, theirs.probability)
