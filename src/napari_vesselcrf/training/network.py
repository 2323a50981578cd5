"""Train or fine-tune the vessel network, and fit the CRF that follows it."""

from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import torch

from napari_vesselcrf.core.arrays import sigmoid
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.core.metrics import f1_score
from napari_vesselcrf.crf import Crf
from napari_vesselcrf.model.file import Model
from napari_vesselcrf.model.network import NetworkModel
from napari_vesselcrf.model.unary import Settings
from napari_vesselcrf.training.descent import Descent
from napari_vesselcrf.training.examples import Example, hold_back
from napari_vesselcrf.training.unet import UNet, from_onnx, to_onnx
from napari_vesselcrf.training.vessel_scenes import load_source, vessel_batches, vessel_loss

WIDTHS = (24, 32, 48, 64, 80)
WORKING_DISC = 176
HELD_BACK_FOR = 0.6  # of the steps; the validation photographs then join the others
BIASES = (-0.6, -0.4, -0.2, 0.0, 0.2, 0.4)
CRFS = [
    Crf(weight=weight, theta_p=theta_p, theta_f=0.75, iterations=3)
    for weight, theta_p in product((0.25, 0.75), (6, 12))
]


def train_network(
    examples: Sequence[Example],
    *,
    name: str,
    steps: int,
    start: Model | None = None,
    checkpoint: Path | None = None,
    log: Callable[[str], None] = print,
) -> NetworkModel:
    """Train from scratch, or from the weights of ``start``."""
    if start is not None and not isinstance(start, NetworkModel):
        raise VesselError(f"Only a network can be fine-tuned, and {start.name} is not one.")
    training, validation = hold_back(examples, every=8 if len(examples) > 20 else 4)
    working_disc = start.working_disc if start else WORKING_DISC
    sources = {e: load_source(e, working_disc / e.scale_diameter) for e in examples}
    torch.manual_seed(0)
    network = from_onnx(start.graph) if start else UNet(2, WIDTHS, 2)
    descent = Descent(network, steps, 1e-4 if start else 4e-3, checkpoint)
    rng = np.random.default_rng(descent.step)

    def descend(until: int, chosen: Sequence[Example]) -> UNet:
        batches = vessel_batches(rng, [sources[example] for example in chosen])
        return descent.run(until, batches, vessel_loss, log)

    if "settings" not in descent.notes:
        graph = to_onnx(descend(round(HELD_BACK_FOR * steps), training))
        draft = NetworkModel(name=name, working_disc=working_disc, bias=0, crf=CRFS[0], graph=graph)
        descent.notes["settings"] = _validate(draft, validation, log).model_dump_json()
    settings = Settings.model_validate_json(descent.notes["settings"])
    graph = to_onnx(descend(steps, examples), descent.notes["settings"])
    return NetworkModel(**dict(settings), graph=graph)


def _validate(
    draft: NetworkModel, validation: Sequence[Example], log: Callable[[str], None]
) -> Settings:
    """The bias and the CRF with the best weighted mean F1."""
    choices = list(product(BIASES, [CRFS[0].model_copy(update={"weight": 0}), *CRFS]))
    scores = []
    for example in validation:
        image, fov, vessels = example.read()
        frame = Frame.around(fov, draft.working_disc / example.scale_diameter)
        unary = draft.unary(frame.image(image), frame.mask(fov))
        solved = (crf.solve(unary.score + bias, unary.pairwise_feature) for bias, crf in choices)
        masks = (frame.restore(sigmoid(log_odds)) > 0.5 for log_odds in solved)
        scores.append([f1_score(mask & fov, vessels & fov) for mask in masks])
    means = np.average(scores, axis=0, weights=[example.weight for example in validation])
    with_crf = np.array([crf.weight > 0 for _, crf in choices])
    bias, crf = choices[int(np.argmax(means * with_crf))]
    log(
        f"validation F1 {means[with_crf].max():.4f} with bias {bias} and {crf}; "
        f"{means[~with_crf].max():.4f} without the CRF"
    )
    return Settings(name=draft.name, working_disc=draft.working_disc, bias=bias, crf=crf)
