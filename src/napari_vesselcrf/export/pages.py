"""The report on one photograph."""

import datetime

import numpy as np

from napari_vesselcrf.case.case import Case
from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.case.sites import SITE_TITLES, Site, sites_of
from napari_vesselcrf.export.annotations import centrelines, hand_marks, site_marks, zones
from napari_vesselcrf.export.art import Art
from napari_vesselcrf.export.by_hand import hand_lines, hand_rows
from napari_vesselcrf.export.groups import grouped
from napari_vesselcrf.export.headline import headline
from napari_vesselcrf.export.plates import Plate, field_plate, plate
from napari_vesselcrf.export.templating import write_page
from napari_vesselcrf.io.files import PathLike
from napari_vesselcrf.morphometry.regions import ZONE_B, circle

MARGIN = 0.3  # DD around the close-up's sites


def write_report(path: PathLike, measures: Measures) -> None:
    """Write one self-contained HTML page: the figures, the pictures, and how they were made.

    Raises
    ------
    VesselError
        If the mask is stale, or the file cannot be written.
    """
    case, summary, sites = measures.case, measures.summary, sites_of(measures)
    case.check_fresh()
    found = Art() if case.ungradable else zones(measures.retina.marked_disc) + centrelines(measures)
    figures, remark = headline(summary)
    write_page(
        path,
        "report.html",
        case=case,
        record=case.record,
        date=datetime.date.today(),
        figures=figures,
        remark=remark,
        field=field_plate(case, found + hand_marks(case.record)),
        close_up=_close_up(case, sites) if sites else None,
        site_titles=SITE_TITLES,
        sites=sites,
        by_hand=[(row["name"], hand_lines(row)) for row in hand_rows(case)],
        groups=[] if case.ungradable else grouped(summary),
    )


def _close_up(case: Case, sites: list[Site]) -> Plate:
    """The disc and every site, with room for their numbers."""
    disc = sites[0].retina.disc
    points = np.vstack([circle(disc, ZONE_B.inner), *(site.ends for site in sites)])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    reach = np.ptp(points, axis=0).max() / 2 + MARGIN * disc.diameter
    return plate(
        case, zones(disc) + site_marks(sites), middle - reach, middle + reach, brighten=True
    )
