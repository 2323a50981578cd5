"""Score masks and models on labelled photographs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from napari_vesselcrf.core.arrays import Mask
from napari_vesselcrf.core.metrics import Scores, score
from napari_vesselcrf.io.images import read_mask
from napari_vesselcrf.model.file import StoredVesselModel
from napari_vesselcrf.pipeline import segment
from napari_vesselcrf.training.examples import Example
from napari_vesselcrf.training.lists import masks_for


def score_masks(examples: Sequence[Example], folder: Path) -> Iterator[Scores]:
    """Score the mask in ``folder`` that is named after each photograph."""
    paths = masks_for([example.image for example in examples], folder)
    for example, path in zip(examples, paths, strict=True):
        _, fov, truth = example.read()
        yield _score(example, read_mask(path, fov.shape, kind="vessels"), truth, fov)


def score_model(
    examples: Sequence[Example], model: StoredVesselModel, automatic: bool
) -> Iterator[Scores]:
    """The model finds its own field of view; a listed one only bounds the scoring."""
    for example in examples:
        image, fov, truth = example.read()
        diameter, calibre = (None, None) if automatic else (example.disc_diameter, example.calibre)
        result = segment(image, model=model, disc_diameter=diameter or None, calibre=calibre)
        yield _score(example, result.vessels, truth, fov)


def without_crf(model: StoredVesselModel) -> StoredVesselModel:
    """The same model, with a CRF that changes nothing."""
    return model.model_copy(update={"crf": model.crf.model_copy(update={"weight": 0.0})})


def _score(example: Example, found: Mask, truth: Mask, fov: Mask) -> Scores:
    return score(
        found, truth, fov, read_mask(example.reflex, fov.shape) if example.reflex else None
    )
