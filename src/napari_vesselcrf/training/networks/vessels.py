"""Train or fine-tune the vessel network, and fit the CRF that follows it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from skimage.morphology import skeletonize
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from napari_vesselcrf.core.arrays import sigmoid
from napari_vesselcrf.core.metrics import f1_score
from napari_vesselcrf.crf import Crf
from napari_vesselcrf.model.networks import VesselNetwork
from napari_vesselcrf.model.view import View, coarseness
from napari_vesselcrf.training.examples import Example
from napari_vesselcrf.training.networks.batches import Batch, Lesson, batches
from napari_vesselcrf.training.networks.course import Course, Log, chooser
from napari_vesselcrf.training.networks.graphs import from_onnx
from napari_vesselcrf.training.networks.scenes import Scene, misjudged
from napari_vesselcrf.training.networks.unet import StyledUNet, UNet

WIDTHS = (32, 32, 48, 64, 80)
WORKING_DISC = 176
RIDGE_GAIN, PIXEL_GAIN = 0.3, 1.2
SCENE_SIDE, PATCH = 640, 192
CENTRELINE_WEIGHT = 2.5  # thin vessels hold few pixels but most of the tree's length
SECOND_OBSERVER_SHARE = 0.25
UNLABELLED_SHARE = 0.15
BIASES = (-0.6, -0.3, 0.0, 0.15, 0.3, 0.6)
CRFS = [
    Crf(weight=weight, theta_p=theta_p, theta_f=0.75, iterations=3)
    for weight, theta_p in product((0.25, 0.75), (6, 12))
]


class VesselCourse(Course[VesselNetwork]):
    """From scratch, each set and each observer has its own style; fine-tuning learns one.

    Parameters
    ----------
    name : of the model
    examples : all that will be trained on
    diameter_of : gives a photograph's disc diameter, which sets its scale
    start : the network to fine-tune
    """

    def __init__(
        self,
        name: str,
        examples: Sequence[Example],
        diameter_of: Callable[[Example], float],
        start: VesselNetwork | None = None,
    ) -> None:
        self._name, self._start, self._diameter_of = name, start, cache(diameter_of)
        self._working_disc = start.working_disc if start else WORKING_DISC
        self._pixel_gain = start.pixel_gain if start else PIXEL_GAIN
        self._shares: Counter[tuple[str, bool]] = Counter()
        for example in filter(self.is_labelled, examples):
            self._shares[example.set, False] += example.weight  # type: ignore[assignment]
            self._shares[example.set, True] += 0  # a second observer does not move the mean style
        self._source = cache(self._load)
        if start:
            self.rate = 3e-4

    def is_labelled(self, example: Example) -> bool:
        """Whether it has a vessel mask."""
        return example.vessels is not None

    def new_network(self) -> UNet:
        """The network before training."""
        if self._start:
            return from_onnx(self._start.graph)
        # Squared, so that the exported style is near that of the most trusted sets.
        return StyledUNet(2, WIDTHS, [share**2 for share in self._shares.values()])

    def draft(self, graph: bytes, stride: int) -> VesselNetwork:
        """With no bias and the weakest CRF."""
        return VesselNetwork(
            name=self._name,
            working_disc=self._working_disc,
            stride=stride,
            bias=0,
            crf=CRFS[0],
            ridge_gain=self._start.ridge_gain if self._start else RIDGE_GAIN,
            pixel_gain=self._pixel_gain,
            graph=graph,
        )

    def batches(
        self,
        rng: Generator,
        labelled: Sequence[Example],
        unlabelled: Sequence[Example],
        teacher: VesselNetwork | None,
    ) -> Iterator[Batch]:
        """Patches at any angle."""
        draw_labelled, draw_unlabelled = chooser(rng, labelled), chooser(rng, unlabelled)
        styles = list(self._shares)

        def square(example: Example, mask: Path | None) -> Scene:
            disc = misjudged(rng, self._working_disc)
            place = rng.uniform(0.18, 0.82, 2)
            return self._source(example, mask).square(rng, place, disc, SCENE_SIDE, 180)

        def new_lesson() -> Lesson:
            if teacher and unlabelled and rng.random() < UNLABELLED_SHARE:
                scene = square(draw_unlabelled(), None)
                belief = sigmoid(1.5 * teacher.unary(scene.view()).score)  # or it would only soften
                scene = _with_centrelines(replace(scene, labels=((255 * belief).astype(np.uint8),)))
                style, degrade, margin = 0, True, 0.0
            else:
                example = draw_labelled()
                second = bool(example.vessels_second) and rng.random() < SECOND_OBSERVER_SHARE
                scene = square(example, example.vessels_second if second else example.vessels)
                style, degrade = 1 + styles.index((example.set, second)), rng.random() < 0.6
                margin = self._pixel_gain * coarseness(scene.disc / scene.sensor_disc)
            targets = np.append(
                scene.targets, np.full((1, *scene.fov.shape), np.float32(margin)), 0
            )
            view = scene.degraded_view(rng, targets[1]) if degrade else scene.view()
            return Lesson(VesselNetwork.inputs(view), targets, style)

        return batches(rng, new_lesson, size=6, side=PATCH, reuse=15)

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        """Cross-entropy weighted towards the centrelines, and Dice."""
        field, vessels, centrelines, margin = targets.unbind(1)
        score = logits[:, 0] + margin
        weight = field * (1 + CENTRELINE_WEIGHT * centrelines)
        entropy = binary_cross_entropy_with_logits(score, vessels, weight)
        found = torch.sigmoid(score) * field
        squares = (found**2).sum() + (vessels**2 * field).sum()
        return entropy + 0.5 * (1 - (2 * (found * vessels).sum() + 1) / (squares + 1))

    def validated(
        self, draft: VesselNetwork, validation: Sequence[Example], log: Log
    ) -> VesselNetwork:
        """The bias and the CRF with the best weighted mean F1."""
        choices = list(product(BIASES, CRFS))
        scores = []
        for example in validation:
            image, fov, vessels = example.read()
            view = View.of_field(image, fov, draft.working_disc / self._diameter_of(example))
            unary = draft.unary(view)
            solved = (
                crf.solve(unary.score + bias, unary.pairwise_feature) for bias, crf in choices
            )
            masks = (view.frame.restore(sigmoid(log_odds)) > 0.5 for log_odds in solved)
            scores.append([f1_score(mask & fov, vessels & fov) for mask in masks])
        table, sets = np.array(scores), np.array([example.set for example in validation])
        means = np.average(table, axis=0, weights=[example.weight for example in validation])
        bias, crf = choices[best := int(means.argmax())]
        each = (f"{name} {table[sets == name, best].mean():.4f}" for name in dict.fromkeys(sets))
        log(f"validation F1 {means[best]:.4f} ({', '.join(each)}) with bias {bias} and {crf}")
        return draft.model_copy(update={"bias": bias, "crf": crf})

    def _load(self, example: Example, mask: Path | None) -> Scene:
        image, fov, vessels = replace(example, vessels=mask).read()
        scene = Scene.of(image, fov, [vessels] if mask else [], self._diameter_of(example))
        if mask:
            return _with_centrelines(scene.resized(self._working_disc))
        return scene.resized(min(scene.disc, self._working_disc))


def _with_centrelines(scene: Scene) -> Scene:
    (vessels,) = scene.labels
    return replace(scene, labels=(vessels, skeletonize(vessels > 100) * np.uint8(255)))
