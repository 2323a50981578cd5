"""Train the published model: choose features, C and θp on validation photographs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from napari_vesselcrf import features
from napari_vesselcrf.core.arrays import Array, Mask, Plane
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.metrics import f1_score
from napari_vesselcrf.crf import Crf
from napari_vesselcrf.features.picture import WIDEST_REFLEX, prepare
from napari_vesselcrf.model.linear import LinearModel
from napari_vesselcrf.model.roles import Models
from napari_vesselcrf.pipeline import estimate, working_view
from napari_vesselcrf.training.examples import Example, hold_back
from napari_vesselcrf.training.structured_svm import StructuredSvm

WORKING_DISC = 150
PIXEL_GAIN = 1.7
PATCH = 128
TRAINING_PIXELS = 1_500_000
CS = (1e2, 1e3, 1e4)
THETAS = (4.0, 8.0, 16.0)
# Hamming loss favours the commoner label, so F1 peaks at a somewhat higher bias.
BIAS_SHIFTS = (0.3, 0.7, 1.1, 1.5)


@dataclass(frozen=True)
class _Sample:
    maps: dict[str, Array]  # by feature, each (planes, height, width)
    truth: Mask
    fov: Mask
    weight: float = 1.0
    margin: float = 0.0

    def stack(self, names: Sequence[str]) -> Array:
        return np.concatenate([self.maps[name] for name in names])


@dataclass(frozen=True)
class _Trial:
    f1: float
    c: float
    weights: Array
    bias: float
    crf: Crf


def train_linear(
    examples: Sequence[Example],
    models: Models,
    *,
    name: str,
    unary_features: Sequence[str],
    pairwise_feature: str,
    select: bool = False,
    log: Callable[[str], None] = print,
) -> LinearModel:
    """Train the published model.

    Parameters
    ----------
    examples : photographs with vessel masks
    models : proposes the measurements that are not listed; its estimators go into the model
    name, unary_features, pairwise_feature : of the model
    select : keep only the unary features that forward selection picks
    """
    names = [*unary_features, pairwise_feature]
    if unknown := set(names) - set(features.available()):
        known = ", ".join(features.available())
        raise VesselError(f"There is no feature '{unknown.pop()}'; the features are {known}.")
    rng = np.random.default_rng(0)
    training, held_back = hold_back(examples, every=3 if len(examples) <= 20 else 5)
    pixels_per_weight = TRAINING_PIXELS / sum(example.weight for example in training)
    patches = []
    for example in training:
        patches += _patches(rng, _load(example, models, names), pixels_per_weight)
    mosaic, validation = _mosaic(patches), [_load(e, models, names) for e in held_back]
    theta_f = _median_distance(rng, mosaic.maps[pairwise_feature][0][mosaic.fov])

    def best(chosen: Sequence[str], thetas: Sequence[float], cs: Sequence[float]) -> _Trial:
        trials = []
        for theta_p in thetas:
            crf = Crf(weight=0, theta_p=theta_p, theta_f=theta_f)
            pairwise = mosaic.maps[pairwise_feature][0]
            svm = StructuredSvm(mosaic.stack(chosen), pairwise, mosaic.truth, mosaic.fov, crf)
            for c in cs:
                trials.append(_validate(svm.fit(c), c, crf, validation, chosen, pairwise_feature))
                log(
                    f"{'+'.join(chosen)}, θp {theta_p:g}, C {c:g}: pairwise weight "
                    f"{trials[-1].crf.weight:.2f}, validation F1 {trials[-1].f1:.4f}"
                )
        return max(trials, key=lambda trial: trial.f1)

    if select:
        unary_features = _select(
            unary_features, lambda chosen: best(chosen, THETAS[1:2], CS[1:2]).f1
        )
    trial = best(unary_features, THETAS, CS)
    log(f"Chose {'+'.join(unary_features)}, θp {trial.crf.theta_p:g} and C {trial.c:g}.")
    return LinearModel(
        name=name,
        working_disc=WORKING_DISC,
        unary_features=tuple(unary_features),
        pairwise_feature=pairwise_feature,
        weights=tuple(trial.weights.tolist()),
        # The SVM has learnt the margin of these photographs, which the model adds again.
        bias=trial.bias - float(np.mean([sample.margin for sample in validation])),
        pixel_gain=PIXEL_GAIN,
        widest_reflex=WIDEST_REFLEX,
        crf=trial.crf,
        estimators=models.estimators,
    )


def _select(candidates: Sequence[str], quality: Callable[[Sequence[str]], float]) -> list[str]:
    """Add the feature that helps most, until none does."""
    chosen: list[str] = []
    reached = -1.0
    while rest := [name for name in candidates if name not in chosen]:
        f1, name = max((quality([*chosen, name]), name) for name in rest)
        if f1 <= reached:
            break
        chosen, reached = [*chosen, name], f1
    return chosen


def _validate(
    solution: Array,
    c: float,
    crf: Crf,
    validation: Sequence[_Sample],
    names: Sequence[str],
    pairwise: str,
) -> _Trial:
    weights, bias = solution[:-2].astype(np.float32), float(solution[-2])
    crf = crf.model_copy(update={"weight": max(0.0, float(solution[-1]))})
    scores = []
    for sample in validation:
        score = np.tensordot(weights, sample.stack(names), 1) + bias
        solved = (crf.solve(score + shift, sample.maps[pairwise][0]) for shift in BIAS_SHIFTS)
        scores.append([f1_score((log_odds > 0) & sample.fov, sample.truth) for log_odds in solved])
    means = np.average(scores, axis=0, weights=[sample.weight for sample in validation])
    return _Trial(float(means.max()), c, weights, bias + BIAS_SHIFTS[means.argmax()], crf)


def _load(example: Example, models: Models, names: Sequence[str]) -> _Sample:
    image, fov, vessels = example.read()
    measured = example.measure(image, fov, models)
    view, parameters = working_view(image, fov, measured, WORKING_DISC, estimate(models, measured))
    frame, fov, picture = view.frame, view.fov, prepare(view.image, view.fov, WORKING_DISC)
    maps = {name: np.stack(features.compute([name], picture, parameters)) for name in names}
    truth = frame.image(vessels * np.uint8(255)) > 127
    return _Sample(maps, truth & fov, fov, example.weight, PIXEL_GAIN * view.coarseness)


def _patches(rng: Generator, sample: _Sample, pixels_per_weight: float) -> list[_Sample]:
    count = max(1, round(pixels_per_weight * sample.weight / PATCH**2))
    centres = rng.choice(np.argwhere(sample.fov), count)
    corners = np.clip(centres - PATCH // 2, 0, np.maximum(np.subtract(sample.fov.shape, PATCH), 0))

    def cut(array: Array, top: int, left: int) -> Array:
        patch = np.zeros((*array.shape[:-2], PATCH, PATCH), array.dtype)
        part = array[..., top : top + PATCH, left : left + PATCH]
        patch[..., : part.shape[-2], : part.shape[-1]] = part
        return patch

    return [
        _Sample(
            {name: cut(maps, *corner) for name, maps in sample.maps.items()},
            cut(sample.truth, *corner),
            cut(sample.fov, *corner),
        )
        for corner in corners
    ]


def _mosaic(patches: Sequence[_Sample]) -> _Sample:
    """Patches side by side, so that each cutting plane costs one inference."""
    return _Sample(
        {name: np.concatenate([p.maps[name] for p in patches], axis=2) for name in patches[0].maps},
        np.hstack([patch.truth for patch in patches]),
        np.hstack([patch.fov for patch in patches]),
    )


def _median_distance(rng: Generator, values: Plane) -> float:
    first, second = rng.choice(values, (2, 20_000))
    return max(0.1, float(np.median(np.abs(first - second))))
