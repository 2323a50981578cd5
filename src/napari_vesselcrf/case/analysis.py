"""Run the pipeline on a case, and record what the result was made from."""

import os
from dataclasses import replace

from numpy.typing import ArrayLike

from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.record import IMPORTED, Provenance, Record
from napari_vesselcrf.case.scale import check_scale
from napari_vesselcrf.core.arrays import Mask
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.crf import Engine
from napari_vesselcrf.io.files import PathLike
from napari_vesselcrf.io.images import Photograph, open_photograph
from napari_vesselcrf.io.pixels import as_mask
from napari_vesselcrf.model.file import DEFAULT_MODEL, ModelChoice, load_models
from napari_vesselcrf.model.roles import Models, Unary
from napari_vesselcrf.model.view import View
from napari_vesselcrf.morphometry.artery_map import ArteryMap
from napari_vesselcrf.pipeline import (
    Progress,
    Segmentation,
    segment,
    segment_measured,
    unwatched,
    working_view,
)


def analyse(
    source: PathLike | ArrayLike | Photograph,
    *,
    microns_per_pixel: float | None = None,
    model: ModelChoice = DEFAULT_MODEL,
    disc_diameter: float | None = None,
    calibre: float | None = None,
    fov: ArrayLike | None = None,
    parameters: Parameters | None = None,
    engine: Engine = "builtin",
    progress: Progress = unwatched,
) -> Case:
    """Segment a photograph into a new case.

    Parameters
    ----------
    source : the path of a photograph, or its pixels
    microns_per_pixel : the camera's scale, if it is known
    model, disc_diameter, calibre, fov, parameters, engine, progress : as for ``segment``

    Raises
    ------
    VesselError
        For bad input, with a sentence that names the cause.
    """
    check_scale(microns_per_pixel)
    models = load_models(model)
    if isinstance(source, str | os.PathLike):
        source = open_photograph(source)
    photograph = source if isinstance(source, Photograph) else Photograph.of_array(source)
    result = segment(
        photograph.pixels,
        model=models,
        disc_diameter=disc_diameter,
        calibre=calibre,
        fov=fov,
        parameters=parameters,
        engine=engine,
        progress=progress,
    )
    record = Record(measurements=result.measurements, overrides=parameters)
    case = Case(photograph, result.fov, record).with_scale(microns_per_pixel)
    return _with_result(case, result, models)


def segmented(
    case: Case, models: Models, engine: Engine = "builtin", progress: Progress = unwatched
) -> Case:
    """The case with a new mask, made from its present field and measurements."""
    inputs = (case.photograph.pixels, case.fov, case.record.measurements)
    result = segment_measured(*inputs, models, case.record.overrides, engine, progress)
    return _with_result(case, result, models)


def _with_result(case: Case, result: Segmentation, models: Models) -> Case:
    record, measured = case.record, case.record.measurements
    made_from = Provenance(
        models=models.identities,
        disc_diameter=measured.disc_diameter,
        calibre=measured.calibre if models.vessels.takes_parameters else None,
        overrides=record.overrides,
        true_share=result.true_share,
    )
    noted = case.noting(
        model=result.model,
        parameters=result.parameters,
        quality=result.quality,
        gradability=result.gradability,
        measurable=result.measurable,
        made_from=made_from,
    )
    return _with_mask(noted, result.vessels, models)


def with_mask(case: Case, mask: ArrayLike) -> Case:
    """The case with a mask of your own, such as a repaired one, to be measured in place of its own.

    Raises
    ------
    VesselError
        If the mask is not of the photograph's size.
    """
    vessels = as_mask(mask, case.fov.shape, "vessel mask").copy()
    return with_imported_mask(case, vessels, load_models()).edited()


def with_imported_mask(case: Case, mask: Mask, models: Models) -> Case:
    """The case with a mask that was made elsewhere; only the classes are ours."""
    made_from = Provenance(
        models=models.identities | {"vessels": IMPORTED},
        disc_diameter=case.record.measurements.disc_diameter,
    )
    return _with_mask(
        case.edited(model=IMPORTED, parameters=None, made_from=made_from), mask, models
    )


def refreshed(
    case: Case, models: Models, engine: Engine = "builtin", progress: Progress = unwatched
) -> Case:
    """The case with a mask that is not stale. An imported mask is kept, and classed again."""
    if not case.stale:
        return case
    if case.record.model == IMPORTED and case.segmented is not None:
        return with_imported_mask(case, case.segmented, models)
    return segmented(case, models, engine, progress)


def unary_of(case: Case, models: Models) -> tuple[View, Unary]:
    """The unary that the case's mask came from, for corrections to build on.

    Raises
    ------
    VesselError
        If the mask is stale, or ``models`` did not make it.
    """
    record = case.record
    if case.stale or record.parameters is None or record.model != models.vessels.identity:
        raise VesselError("Press Segment first: the mask was not made with these settings.")
    view, parameters = working_view(
        case.photograph.pixels,
        case.fov,
        record.measurements,
        models.vessels.working_disc,
        record.parameters,
    )
    return view, models.vessels.unary(view, parameters)


def _with_mask(case: Case, mask: Mask, models: Models) -> Case:
    diameter = case.record.measurements.disc_diameter
    arteries = ArteryMap.predicted(case.photograph.pixels, case.fov, diameter, models.classes)
    return replace(case.noting(problem=""), segmented=mask, arteries=arteries, searched=case.fov)
