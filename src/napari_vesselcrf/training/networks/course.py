"""The stages that every network's training goes through.

It first learns from the labels alone. It then becomes its own teacher: it labels clean copies of
the unlabelled photographs, and must give the same answer on degraded ones. Some labelled
photographs are held back until the settings have been chosen on them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.model.networks import Network
from napari_vesselcrf.training.examples import Example, hold_back
from napari_vesselcrf.training.networks.batches import Batch
from napari_vesselcrf.training.networks.descent import Descent
from napari_vesselcrf.training.networks.graphs import described, to_onnx
from napari_vesselcrf.training.networks.quantising import quantised
from napari_vesselcrf.training.networks.unet import UNet

Trained = TypeVar("Trained", bound=Network)
Log = Callable[[str], None]
STAGE_ENDS = (0.35, 0.6, 0.85)  # shares of the steps; after the last, nothing is held back
QUANTISING_BATCHES = 12


class Course(ABC, Generic[Trained]):
    """What is particular to one kind of network."""

    outputs = 1
    rate = 4e-3
    is_quantised = True

    @abstractmethod
    def is_labelled(self, example: Example) -> bool:
        """Whether the example has labels of this kind."""

    @abstractmethod
    def new_network(self) -> UNet:
        """The network before training."""

    @abstractmethod
    def draft(self, graph: bytes, stride: int) -> Trained:
        """A model with neutral settings."""

    @abstractmethod
    def batches(
        self,
        rng: Generator,
        labelled: Sequence[Example],
        unlabelled: Sequence[Example],
        teacher: Trained | None,
    ) -> Iterator[Batch]:
        """Endless batches. There are ``unlabelled`` examples only when there is a ``teacher``."""

    @abstractmethod
    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        """What the descent lowers."""

    @abstractmethod
    def validated(self, draft: Trained, validation: Sequence[Example], log: Log) -> Trained:
        """The draft with the settings that suit the held-back photographs."""


def train_course(
    course: Course[Trained],
    examples: Sequence[Example],
    *,
    steps: int,
    checkpoint: Path | None = None,
    log: Log = print,
) -> Trained:
    """Train a network, resuming from ``checkpoint`` if it exists."""
    labelled = [example for example in examples if course.is_labelled(example)]
    unlabelled = [e for e in examples if not course.is_labelled(e) and _is_usable(e, log)]
    training, validation = hold_back(labelled, every=8 if len(labelled) > 20 else 4)
    torch.manual_seed(0)
    descent = Descent(course.new_network(), steps, course.rate, checkpoint)
    rng, stride = np.random.default_rng(descent.step), descent.network.stride

    def descend(until: int, chosen: Sequence[Example]) -> None:
        graph = descent.notes.get("teacher")
        teacher = course.draft(graph, stride) if graph else None
        source = course.batches(rng, chosen, unlabelled if teacher else (), teacher)
        descent.run(until, source, course.loss, log)

    for end in STAGE_ENDS:
        if f"settings at {end}" not in descent.notes:
            descend(round(end * steps), training)
            descent.notes["teacher"] = to_onnx(descent.average, course.outputs)
            model = course.validated(
                course.draft(descent.notes["teacher"], stride), validation, log
            )
            descent.notes[f"settings at {end}"] = model.model_dump_json().encode()
            descent.save()
    descend(steps, labelled)
    settings = descent.notes[f"settings at {STAGE_ENDS[-1]}"].decode()
    graph = to_onnx(descent.average, course.outputs)
    if course.is_quantised:
        typical = islice(course.batches(rng, labelled, (), None), QUANTISING_BATCHES)
        graph = quantised(graph, (batch.inputs.numpy() for batch in typical))
    graph = described(graph, settings)
    return course.draft(graph, stride).with_settings(settings)


def _is_usable(example: Example, log: Log) -> bool:
    """An unlabelled photograph that is refused must not stop a run that is an hour old."""
    try:
        example.read()
    except VesselError as error:
        log(f"Left out {example.image.name}: {error}")
        return False
    return True


def chooser(rng: Generator, examples: Sequence[Example]) -> Callable[[], Example]:
    """A function that draws an example, each as often as its weight says."""
    weights = np.array([example.weight for example in examples])
    return lambda: examples[rng.choice(len(examples), p=weights / weights.sum())]
