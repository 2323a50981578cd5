"""HTML pages. The template engine escapes everything that it is given."""

import base64
from functools import cache
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.export.overlay import overlay_jpeg
from napari_vesselcrf.export.rows import caliper_rows
from napari_vesselcrf.io.files import PathLike, write_bytes
from napari_vesselcrf.morphometry.summary import readable


@cache
def _templates() -> Environment:
    loader = PackageLoader("napari_vesselcrf.export")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["readable"] = readable
    return environment


def write_page(path: PathLike, template: str, **content: Any) -> None:
    """Render one of our templates."""
    page = (
        _templates().get_template(template).render(version=version("napari-vesselcrf"), **content)
    )
    write_bytes(path, page.encode(errors="replace"))


def write_report(path: PathLike, measures: Measures) -> None:
    """Write one self-contained HTML page: the overlay, the figures, and how they were made.

    Raises
    ------
    VesselError
        If the mask is stale, or the file cannot be written.
    """
    measures.case.check_fresh()
    write_page(
        path,
        "report.html",
        case=measures.case,
        overlay=base64.b64encode(overlay_jpeg(measures, 1100)).decode(),
        summary=measures.summary,
        record=measures.case.record,
        calipers=caliper_rows(measures.case),
    )
