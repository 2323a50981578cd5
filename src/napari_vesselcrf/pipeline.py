"""From a photograph to its vessels: the stages in order."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from napari_vesselcrf.anatomy.fov import checked_fov, find_fov, fov_width
from napari_vesselcrf.anatomy.fundus import check_fundus
from napari_vesselcrf.anatomy.glance import Glance
from napari_vesselcrf.anatomy.gradability import Grade, grade
from napari_vesselcrf.anatomy.measurements import Measurements, check_disc
from napari_vesselcrf.anatomy.proposal import propose_disc, with_calibre
from napari_vesselcrf.core.arrays import Mask, Plane, Rgb, sigmoid
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.core.threads import together
from napari_vesselcrf.crf import Engine
from napari_vesselcrf.io.pixels import as_rgb
from napari_vesselcrf.model.file import DEFAULT_MODEL, ModelChoice, load_models
from napari_vesselcrf.model.roles import Models, Unary
from napari_vesselcrf.model.view import View

Progress = Callable[[str, float], None]  # the stage and the share done; raise in it to cancel


@dataclass(frozen=True)
class Segmentation:
    """Arrays have the photograph's height and width."""

    vessels: Mask
    probability: Plane
    fov: Mask
    measurements: Measurements
    parameters: Parameters
    model: str
    quality: str  # why the photograph may give a poor result; empty for a good one
    gradability: float  # the chance that graders would accept the photograph
    measurable: bool
    true_share: float  # of the vessels' area; the rest only widens them to whole pixels


def unwatched(stage: str, done: float) -> None:
    """Progress that nobody is watching."""


def segment(
    image: ArrayLike,
    *,
    model: ModelChoice = DEFAULT_MODEL,
    disc_diameter: float | None = None,
    calibre: float | None = None,
    fov: ArrayLike | None = None,
    parameters: Parameters | None = None,
    engine: Engine = "builtin",
    progress: Progress = unwatched,
) -> Segmentation:
    """Segment the vessels of a fundus photograph.

    Parameters
    ----------
    image : (height, width) or (height, width, 3 or 4) array
    model : "network", "paper", or the path of a file written by ``vesselcrf train``
    disc_diameter, calibre : lengths in pixels; proposed when None
    fov : (height, width) bool array; detected when None
    parameters : feature parameters to use instead of the estimated ones
    engine : "builtin" or "pydensecrf"
    progress : called with each stage's name and the share done

    Raises
    ------
    VesselError
        For bad input, with a sentence that names the cause.
    """
    models, image = load_models(model), as_rgb(image)
    progress("Finding the field of view", 0.0)
    field = find_fov(image) if fov is None else checked_fov(fov, image.shape)
    progress("Measuring", 0.1)
    scaled = propose_disc(image, field, models, disc_diameter, calibre)

    def measured() -> Measurements:
        return with_calibre(image, field, models, scaled)

    def segmented(measurements: Measurements) -> Segmentation:
        return segment_measured(image, field, measurements, models, parameters, engine, progress)

    if models.vessels.takes_parameters or scaled.disc_source == "estimated":
        return segmented(measured())
    # A network needs only the scale, so it does not wait for the calibre.
    measurements, result = together(measured, lambda: segmented(scaled))
    return replace(
        result, measurements=measurements, parameters=parameters or estimate(models, measurements)
    )


def segment_measured(
    image: Rgb,
    fov: Mask,
    measurements: Measurements,
    models: Models,
    parameters: Parameters | None = None,
    engine: Engine = "builtin",
    progress: Progress = unwatched,
) -> Segmentation:
    """The stages that follow the measurements."""
    model, parameters = models.vessels, parameters or estimate(models, measurements)
    view, scaled = working_view(image, fov, measurements, model.working_disc, parameters)

    def judge() -> Grade:
        glance = Glance.of(image, fov, measurements, models.guide, models.grading.working_disc)
        check_fundus(glance, measurements, models.guide)
        return grade(glance, models.grading)

    def solve() -> tuple[Unary, Plane]:
        progress("Looking for vessels", 0.25)
        unary = model.unary(view, scaled)
        progress("Solving the CRF", 0.7)
        return unary, model.crf.solve(unary.score, unary.pairwise_feature, engine)

    graded, solved = together(judge, solve)
    unary, log_odds = solved
    true_area, area = (
        np.count_nonzero((unary.score > cut) & view.fov) for cut in (unary.margin, 0)
    )
    progress("Drawing the result", 0.95)
    probability = view.frame.restore(sigmoid(log_odds))
    probability *= fov
    return Segmentation(
        vessels=probability > 0.5,
        probability=probability,
        fov=fov,
        measurements=measurements,
        parameters=parameters,
        model=model.identity,
        quality=graded.reasons,
        gradability=graded.gradability,
        measurable=graded.measurable,
        true_share=float((true_area + 1) / (area + 1)),
    )


def estimate(models: Models, measurements: Measurements) -> Parameters:
    """The feature parameters that the fitted lines give, in pixels of the photograph."""
    return models.estimators.estimate(measurements.disc_diameter, measurements.calibre)


def working_view(
    image: Rgb, fov: Mask, measurements: Measurements, working_disc: float, parameters: Parameters
) -> tuple[View, Parameters]:
    """Resample, so that the disc is ``working_disc`` pixels wide whatever the camera."""
    diameter = measurements.disc_diameter
    check_disc(diameter, fov_width(fov))
    for name, value in parameters:
        if value > 2 * diameter:
            symbol = Parameters.model_fields[name].title
            raise VesselError(
                f"{symbol} = {value:.0f} px is too large for a {diameter:.0f} px disc."
            )
    scale = working_disc / diameter
    return View.of_field(image, fov, scale), parameters.scaled(scale)
