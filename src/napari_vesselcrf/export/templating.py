"""Fill one of our page templates. The engine escapes everything that it is given."""

from functools import cache
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from napari_vesselcrf.io.files import PathLike, write_bytes
from napari_vesselcrf.io.recognition import check_not_a_picture
from napari_vesselcrf.morphometry.summary import readable


@cache
def _templates() -> Environment:
    loader = PackageLoader("napari_vesselcrf.export")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["readable"] = readable
    environment.globals["version"] = version("napari-vesselcrf")
    return environment


def write_page(path: PathLike, template: str, **content: Any) -> None:
    """Render ``template`` into a file."""
    check_not_a_picture(path)
    page = _templates().get_template(template).render(**content)
    write_bytes(path, page.encode(errors="replace"))
