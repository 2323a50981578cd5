"""The same inference by pydensecrf, the CRF's reference implementation."""

import numpy as np

from napari_vesselcrf.core.arrays import Plane
from napari_vesselcrf.core.errors import VesselError


def with_pydensecrf(
    score: Plane, levels: Plane, theta: float, weight: float, iterations: int
) -> Plane:
    """The log-odds after inference; raises ``VesselError`` if the extra is not installed."""
    try:
        from pydensecrf.densecrf import DenseCRF
    except ImportError:
        raise VesselError(
            "The pydensecrf engine is not installed; install the 'pydensecrf' extra."
        ) from None
    crf = DenseCRF(score.size, 2)
    crf.setUnaryEnergy(np.stack([score / 2, -score / 2], dtype=np.float32).reshape(2, -1))
    features = np.stack([*np.indices(score.shape) / theta, levels], dtype=np.float32)
    crf.addPairwiseEnergy(features.reshape(3, -1), compat=weight)
    background, vessel = np.log(np.maximum(np.array(crf.inference(iterations)), 1e-30))
    return (vessel - background).reshape(score.shape)
