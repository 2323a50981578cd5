"""Learn gradability from graders' verdicts."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from napari_vesselcrf.anatomy.glance import Glance
from napari_vesselcrf.anatomy.gradability import signs_of
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.model.grading import Grader, Sign
from napari_vesselcrf.model.roles import Models
from napari_vesselcrf.training.examples import Example

WORKING_DISC = 64  # no finer than the poorest cameras, so that size does not matter
POOR_BELOW, UNGRADABLE_BELOW = 0.35, 0.04
UNUSABLE_BLUR = (0.025, 0.045)  # DD; half the width of the widest vessel
FOLDS = 5
_BLURRED = "blurred copies"


def train_grader(
    examples: Sequence[Example], models: Models, *, name: str, log: Callable[[str], None] = print
) -> Grader:
    """Fit the model to the examples whose column ``good`` is 1 or 0."""
    rows, used, rng = [], [], np.random.default_rng(0)
    for example in (example for example in examples if example.good is not None):
        try:
            image, fov, _ = example.read()
        except VesselError as error:
            log(f"Left out {example.image.name}: {error}")
            continue
        measured = example.measure(image, fov, models)
        rows.append(signs_of(Glance.of(image, fov, measured, models.guide, WORKING_DISC)))
        used.append(example)
        if example.good and len(used) % 4 == 0:  # graded sets hold hardly any that are out of focus
            blurred = cv2.GaussianBlur(
                image, (0, 0), rng.uniform(*UNUSABLE_BLUR) * measured.disc_diameter
            )
            rows.append(signs_of(Glance.of(blurred, fov, measured, models.guide, WORKING_DISC)))
            used.append(replace(example, good=0, set=_BLURRED))
    good = np.array([bool(example.good) for example in used], bool)
    if min(good.sum(), (~good).sum()) < FOLDS:
        raise VesselError(f"The column 'good' needs at least {FOLDS} each of 1 and of 0.")
    table = np.array([list(row.values()) for row in rows])
    usual, spread = np.median(table[good], axis=0), table.std(axis=0) + 1e-6
    inputs, model = (table - usual) / spread, LogisticRegression(C=2)
    subjects = [example.subject or str(example.image) for example in used]
    unseen = cross_val_predict(
        model, inputs, good, groups=subjects, cv=GroupKFold(FOLDS), method="decision_function"
    )
    real = [example.set != _BLURRED for example in used]
    log(f"validation AUC {roc_auc_score(good[real], unseen[real]):.3f}, on unseen subjects")
    weights = model.fit(inputs, good).coef_[0] / spread
    return Grader(
        name=name,
        working_disc=WORKING_DISC,
        signs={n: Sign(usual=u, weight=w) for n, u, w in zip(rows[0], usual, weights, strict=True)},
        usual_log_odds=model.intercept_[0],
        poor_below=POOR_BELOW,
        ungradable_below=UNGRADABLE_BELOW,
    )
