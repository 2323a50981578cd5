"""Train any kind of network to a file, resumably."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from napari_vesselcrf.anatomy.fov import fov_width
from napari_vesselcrf.anatomy.landmarks import find_landmarks
from napari_vesselcrf.anatomy.measurements import DISC_PER_FIELD
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.files import write_bytes
from napari_vesselcrf.model.networks import VesselNetwork
from napari_vesselcrf.model.roles import Models
from napari_vesselcrf.training.examples import Example, with_vessels
from napari_vesselcrf.training.networks.anatomy import AnatomyCourse
from napari_vesselcrf.training.networks.classes import ClassCourse
from napari_vesselcrf.training.networks.course import Course, Log, train_course
from napari_vesselcrf.training.networks.descent import checkpoint_for
from napari_vesselcrf.training.networks.graphs import described
from napari_vesselcrf.training.networks.vessels import VesselCourse

STEPS = {"network": 60_000, "classes": 30_000, "disc": 20_000, "fine-tune": 600}


def train_network(
    kind: str,
    examples: Sequence[Example],
    out: Path,
    models: Models,
    *,
    steps: int | None = None,
    log: Log = print,
) -> None:
    """Train, and write ``out``. Called again after an interruption, it resumes.

    Parameters
    ----------
    kind : a key of ``STEPS``, or "threshold" to choose only the bias and the CRF again
    examples : those with no labels of this kind are learnt from too, except in fine-tuning
    out : the ONNX file; the checkpoint is kept beside it
    models : finds the scale of photographs with no listed disc. Fine-tuning starts from its vessels
    steps : replaces the kind's own number
    """

    def diameter_of(example: Example) -> float:
        if example.disc_diameter:
            return example.disc_diameter
        image, fov, _ = example.read()
        disc = find_landmarks(image, fov, models.anatomy).sure_disc
        return disc.diameter if disc else fov_width(fov) * DISC_PER_FIELD

    start = models.vessels
    if kind in ("fine-tune", "threshold"):
        examples = with_vessels(examples)
        if not isinstance(start, VesselNetwork):
            raise VesselError("--start must name a network, not a linear model.")
    network = start if kind != "network" and isinstance(start, VesselNetwork) else None
    if network and kind == "threshold":
        tuned = VesselCourse(out.stem, examples, diameter_of, network).validated(
            network, examples, log
        )
        write_bytes(out, described(network.graph, tuned.model_dump_json()))
        return
    courses: dict[str, Course[Any]] = {
        "disc": AnatomyCourse(out.stem),
        "classes": ClassCourse(out.stem, diameter_of, models.guide),
    }
    course = courses.get(kind) or VesselCourse(out.stem, examples, diameter_of, network)
    steps = steps or STEPS[kind]
    start_from = models.vessels.identity if kind == "fine-tune" else None
    checkpoint = checkpoint_for(out, (kind, steps, start_from, examples))
    model = train_course(course, examples, steps=steps, checkpoint=checkpoint, log=log)
    write_bytes(out, model.to_bytes())
    checkpoint.unlink()
