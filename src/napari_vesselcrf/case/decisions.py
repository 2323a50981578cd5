"""A case's doubts, and what deciding one does to it."""

from collections.abc import Sequence

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.morphometry.classes import ClassEdit
from napari_vesselcrf.morphometry.trunks import SiteEdit
from napari_vesselcrf.review.corrections import Corrections
from napari_vesselcrf.review.decisions import Decision
from napari_vesselcrf.review.doubts import OTHER, Doubt, Remedy, find_doubts
from napari_vesselcrf.review.gaps import Gap
from napari_vesselcrf.review.reflex import ReflexFailure
from napari_vesselcrf.review.strokes import stroke_corrections


def open_doubts(measures: Measures, failures: Sequence[ReflexFailure] = ()) -> list[Doubt]:
    """The highest stake first. An ungradable photograph has no result to doubt."""
    case, record = measures.case, measures.case.record
    if case.ungradable:
        return []
    return find_doubts(measures.retina, record.measurements, record.decisions, failures)


def decided(case: Case, doubt: Doubt, *, remedied: bool) -> Case:
    """The case with the doubt's remedy, or with a person's word that it needs none."""
    remedy = doubt.remedy
    decision = Decision(
        point=doubt.point, action="repaired" if remedied else "dismissed", topic=doubt.topic
    )
    case = case.noting(decisions=(*case.record.decisions, decision))
    if remedied:
        return _with_remedy(case, remedy)
    if doubt.topic == "class" and isinstance(remedy, ClassEdit):  # confirmed, it is evidence too
        return _with_remedy(case, ClassEdit(point=remedy.point, kind=OTHER[remedy.kind]))
    return case


def _with_remedy(case: Case, remedy: Remedy) -> Case:
    record, measured = case.record, case.record.measurements
    match remedy:
        case ClassEdit():
            return case.edited(class_edits=(*record.class_edits, remedy))
        case SiteEdit():
            return case.edited(site_edits=(*record.site_edits, remedy))
        case Disc():
            return case.edited(measurements=measured.with_disc(remedy))
        case Gap():
            traced = (case.photograph.pixels, case.fov, case.vessels, measured.disc_diameter)
            added = stroke_corrections(*traced, remedy.path, is_vessel=True).vessel
        case ReflexFailure():
            added = remedy.repair.vessel
    # What a person has erased stays erased.
    return case.corrected(Corrections(vessel=np.setdiff1d(added, case.corrections.background)))
