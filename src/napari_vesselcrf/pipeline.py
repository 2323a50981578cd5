"""From a photograph to its vessels: the stages in order."""

from collections.abc import Callable
from dataclasses import dataclass

from numpy.typing import ArrayLike

from napari_vesselcrf.anatomy.fov import checked_fov, find_fov, fov_width
from napari_vesselcrf.anatomy.measurements import Measurements, check_disc
from napari_vesselcrf.anatomy.proposal import propose
from napari_vesselcrf.anatomy.quality import check_fundus, look_at, quality_flags
from napari_vesselcrf.core.arrays import Mask, Plane, Rgb, sigmoid
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.crf import Engine
from napari_vesselcrf.io.files import PathLike
from napari_vesselcrf.io.pixels import as_rgb, brightened
from napari_vesselcrf.model.file import DEFAULT_MODEL, Model, estimators_of, identity, load_model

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
    artery_score: tuple[Frame, Plane] | None  # log-odds at the working size, if the model gives it


def unwatched(stage: str, done: float) -> None:
    """Progress that nobody is watching."""


def segment(
    image: ArrayLike,
    *,
    model: PathLike | Model = DEFAULT_MODEL,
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

    Raises
    ------
    VesselError
        For bad input, with a sentence that names the cause.
    """
    model, image = load_model(model), as_rgb(image)
    progress("Finding the field of view", 0.0)
    fov = find_fov(image) if fov is None else checked_fov(fov, image.shape)
    progress("Measuring", 0.1)
    measurements = propose(image, fov, disc_diameter, calibre)
    return segment_measured(image, fov, measurements, model, parameters, engine, progress)


def segment_measured(
    image: Rgb,
    fov: Mask,
    measurements: Measurements,
    model: Model,
    parameters: Parameters | None = None,
    engine: Engine = "builtin",
    progress: Progress = unwatched,
) -> Segmentation:
    parameters = parameters or estimate(model, measurements)
    frame, inputs = working_inputs(image, fov, measurements, model.working_disc, parameters)
    progress("Looking for vessels", 0.25)
    unary = model.unary(*inputs)
    field, look = inputs[1], look_at(image, fov, measurements.disc_diameter)
    vessel_share = float(((unary.score > 0) & field).sum() / max(1, field.sum()))
    check_fundus(look, measurements, vessel_share)
    progress("Solving the CRF", 0.7)
    log_odds = model.crf.solve(unary.score, unary.pairwise_feature, engine)
    progress("Drawing the result", 0.95)
    probability = frame.restore(sigmoid(log_odds))
    probability *= fov
    return Segmentation(
        vessels=probability > 0.5,
        probability=probability,
        fov=fov,
        measurements=measurements,
        parameters=parameters,
        model=identity(model),
        quality=quality_flags(look, vessel_share),
        artery_score=None if unary.artery_score is None else (frame, unary.artery_score),
    )


def feature_maps(
    image: Rgb, fov: Mask, measurements: Measurements, model: Model, parameters: Parameters
) -> tuple[Frame, dict[str, Plane]]:
    """What the model sees, by name, at its working size."""
    frame, inputs = working_inputs(image, fov, measurements, model.working_disc, parameters)
    return frame, model.maps(*inputs)


def estimate(model: Model, measurements: Measurements) -> Parameters:
    return estimators_of(model).estimate(measurements.disc_diameter, measurements.calibre)


def working_inputs(
    image: Rgb, fov: Mask, measurements: Measurements, working_disc: float, parameters: Parameters
) -> tuple[Frame, tuple[Rgb, Mask, Parameters]]:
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
    frame = Frame.around(fov, scale)
    return frame, (frame.image(brightened(image, fov)), frame.mask(fov), parameters.scaled(scale))
