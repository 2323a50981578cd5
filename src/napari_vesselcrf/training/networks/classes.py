"""Train the network that tells arteries from veins."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize_scalar
from skimage.morphology import skeletonize
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from napari_vesselcrf.core import curves
from napari_vesselcrf.core.arrays import Plane, dilate, sample
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.model.networks import ClassNetwork
from napari_vesselcrf.model.roles import GuideModel
from napari_vesselcrf.model.view import View
from napari_vesselcrf.morphometry.artery_map import ArteryMap
from napari_vesselcrf.morphometry.beliefs import Evidence
from napari_vesselcrf.morphometry.graph import build_graph
from napari_vesselcrf.morphometry.regions import in_view
from napari_vesselcrf.morphometry.tracing import trace_segments
from napari_vesselcrf.study.alignment import align_centrelines
from napari_vesselcrf.study.centrelines import Centrelines
from napari_vesselcrf.training.examples import Example
from napari_vesselcrf.training.networks.batches import Batch, Lesson, batches
from napari_vesselcrf.training.networks.course import Course, Log, chooser
from napari_vesselcrf.training.networks.scenes import Scene, misjudged
from napari_vesselcrf.training.networks.unet import UNet

WIDTHS = (24, 32, 48, 64, 80, 96)
WORKING_DISC = 112
SCENE_SIDE, PATCH = 448, 320
UNLABELLED_SHARE = 0.6
TEACHER_SURE = 2.5  # log-odds, once pooled over the tree
SMOOTHING = 0.01  # of the targets, which keeps the logits within what a case stores
VESSEL_WEIGHT = 0.5


class ClassCourse(Course[ClassNetwork]):
    """The teacher's evidence is pooled over each tree and each eye's views, which improves it.

    Parameters
    ----------
    name : of the model
    diameter_of : gives a photograph's disc diameter, which sets its scale
    guide : finds the vessels of photographs with no mask
    """

    def __init__(
        self, name: str, diameter_of: Callable[[Example], float], guide: GuideModel
    ) -> None:
        self._name, self._diameter_of, self._guide = name, diameter_of, guide
        self._source = cache(self._load)

    def is_labelled(self, example: Example) -> bool:
        """Whether it has an artery and vein mask."""
        return example.artery_vein is not None

    def new_network(self) -> UNet:
        """Six levels, to follow a vessel far. A second output, the vessels, only helps it learn."""
        return UNet(3, WIDTHS, 2)

    def draft(self, graph: bytes, stride: int) -> ClassNetwork:
        """Not yet calibrated."""
        return ClassNetwork(
            name=self._name, working_disc=WORKING_DISC, stride=stride, temperature=1, graph=graph
        )

    def batches(
        self,
        rng: Generator,
        labelled: Sequence[Example],
        unlabelled: Sequence[Example],
        teacher: ClassNetwork | None,
    ) -> Iterator[Batch]:
        """Patches nearly three discs wide, at any angle."""
        draw_labelled, draw_unlabelled = chooser(rng, labelled), chooser(rng, unlabelled)

        @cache
        def scores(example: Example) -> Plane:
            assert teacher is not None
            return teacher.artery_score(self._source(example).view(), flips=4)

        @cache
        def taught(example: Example) -> Scene:
            eye = (example.set, example.subject, example.eye)
            views = [e for e in unlabelled if e.subject and (e.set, e.subject, e.eye) == eye]
            others = [(self._source(view), scores(view)) for view in views if view != example]
            scene = self._source(example)
            return _taught(scene, _over_views(scene, scores(example), others))

        def new_lesson() -> Lesson:
            is_taught = unlabelled and rng.random() < UNLABELLED_SHARE
            source = taught(draw_unlabelled()) if is_taught else self._source(draw_labelled())
            disc = misjudged(rng, WORKING_DISC)
            scene = source.square(rng, rng.uniform(0.22, 0.78, 2), disc, SCENE_SIDE, 180)
            degrade = rng.random() < (0.85 if is_taught else 0.65)
            view = scene.degraded_view(rng) if degrade else scene.view()
            return Lesson(ClassNetwork.inputs(view), scene.targets)

        return batches(rng, new_lesson, size=3, side=PATCH, reuse=4)

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        """Cross-entropy on the labelled vessels, and on vessel against background."""
        field, vessels, arteries, veins = targets.unbind(1)
        labelled = arteries + veins
        truth = (arteries / (labelled + 1e-6)).clamp(SMOOTHING, 1 - SMOOTHING)
        classes = binary_cross_entropy_with_logits(logits[:, 0], truth, labelled * field)
        shapes = binary_cross_entropy_with_logits(logits[:, 1], vessels, field)
        return classes / ((labelled * field).mean() + 0.01) + VESSEL_WEIGHT * shapes

    def validated(
        self, draft: ClassNetwork, validation: Sequence[Example], log: Log
    ) -> ClassNetwork:
        """The temperature that makes its probabilities true along the centrelines."""
        margins, pooled = [], []
        for example in validation:
            scene = self._source(example)
            vessels, arteries, veins = (label > 127 for label in scene.labels)
            lines = skeletonize(vessels) & (arteries | veins)
            score = draft.artery_score(scene.view())
            margins.append(score[lines] * np.where(arteries, 1, -1)[lines])
            taught = _taught(scene, score, sure=0).labels
            pooled.append(((taught[1] > taught[2]) == arteries)[lines & (taught[1] != taught[2])])
        joined = np.concatenate(margins)
        fit = minimize_scalar(lambda t: np.logaddexp(0, -joined / t).mean(), bounds=(0.3, 5))
        log(
            f"validation: {(joined > 0).mean():.1%} of centrelines right, "
            f"{np.concatenate(pooled).mean():.1%} once pooled; temperature {fit.x:.2f}"
        )
        return draft.model_copy(update={"temperature": round(float(fit.x), 3)})

    def _load(self, example: Example) -> Scene:
        """With the vessels, and then the arteries and the veins if they are labelled."""
        image, fov, vessels = example.read()
        diameter = self._diameter_of(example)
        if example.vessels is None:
            view = View.of_field(image, fov, self._guide.working_disc / diameter)
            vessels = view.frame.restore(self._guide.unary(view).score) > 0
        classes = (
            [c & dilate(vessels, 1) for c in example.read_classes()] if example.artery_vein else []
        )
        return Scene.of(image, fov, [vessels & fov, *classes], diameter).resized(WORKING_DISC)


def _over_views(scene: Scene, score: Plane, others: Sequence[tuple[Scene, Plane]]) -> Plane:
    """The score with those of other views of the eye, wherever they show the same vessel."""

    def centrelines(view: Scene) -> Centrelines:
        return Centrelines.of(view.labels[0] > 100, view.fov > 127, view.disc)

    total, count, vessels = score.copy(), np.ones_like(score), scene.labels[0] > 100
    for other, other_score in others:
        with suppress(VesselError):  # too poor to align
            alignment = align_centrelines(centrelines(scene), centrelines(other))
            there = alignment.to_second(np.argwhere(vessels))
            shared = in_view(there, other.labels[0] > 100)
            total[vessels] += shared * sample(other_score, there[:, None])[:, 0]
            count[vessels] += shared
    return total / np.sqrt(count)  # the views' errors are only partly independent


def _taught(scene: Scene, score: Plane, sure: float = TEACHER_SURE) -> Scene:
    """With the teacher's classes on the segments that it is sure of."""
    view, vessels = scene.view(), scene.labels[0] > 100
    arteries = ArteryMap.of(view.frame, score)
    graph = build_graph(trace_segments(vessels, view.fov, arteries, scene.disc), vessels, None)
    drawn = np.zeros((3, *vessels.shape), np.uint8)  # arteries, veins and doubts
    for segment, belief in zip(graph.segments, Evidence.of(graph).pooled(), strict=True):
        plane = drawn[2 if abs(belief) < sure else int(belief < 0)]
        curves.draw(plane, segment.points, 1, segment.mask_width + 1)
    plain = (drawn.sum(axis=0) == 1) * scene.labels[0]
    return replace(scene, labels=(scene.labels[0], drawn[0] * plain, drawn[1] * plain))
