"""What napari calls, apart from the panel itself."""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import Any

from napari_vesselcrf.core.errors import VesselError

Reader = Callable[[str], list[tuple]]


def show_panel(viewer: Any, tidy: bool = False) -> Any:
    """The viewer's vessel panel, opened if need be."""
    dock, panel = viewer.window.add_plugin_dock_widget("napari-vesselcrf", "Vessel panel")
    dock.show()
    if tidy:  # the panel chooses layers and tools, so a laptop's screen can go to the photograph
        from qtpy.QtWidgets import QDockWidget

        for other in dock.parent().findChildren(QDockWidget):
            other.setVisible(other is dock)
    return panel


def run_window(path: Path | None, *, sample: bool) -> None:
    """Open napari with the panel, and return when it is closed."""
    try:
        import qtpy  # noqa: F401
    except ImportError:
        raise VesselError("The window needs Qt; install the 'all' extra.") from None
    gc.disable()
    import napari

    panel = show_panel(napari.Viewer(title="Retinal vessels"), tidy=True)
    gc.freeze()  # or each full collection would walk the libraries, and stall the window
    gc.enable()
    if path:
        panel.session.open(path)
    elif sample:
        panel.session.open_sample()
    napari.run()


def sample() -> list[tuple]:
    """The sample photograph, as napari's layer data."""
    from skimage.data import retina

    return [(retina(), {"name": "Sample fundus"}, "image")]


def dicom_reader(path: str | list[str]) -> Reader | None:
    """A reader for one DICOM file. Names say little, so other files are declined by content."""
    from napari_vesselcrf.io.recognition import head_of, is_dicom

    is_ours = isinstance(path, str) and Path(path).is_file() and is_dicom(head_of(Path(path)))
    return _open_dicom if is_ours else None


def _open_dicom(path: str) -> list[tuple]:
    from napari_vesselcrf.io.images import open_photograph

    photograph = open_photograph(path)
    return [(photograph.pixels, {"name": photograph.name.removesuffix(".dcm")}, "image")]


def case_reader(path: str | list[str]) -> Reader | None:
    """A reader for one case, which shows it in the panel when there is a window."""
    return _open_case if isinstance(path, str) else None


def _open_case(path: str) -> list[tuple]:
    import napari

    from napari_vesselcrf.case.file import read_case

    if (viewer := napari.current_viewer()) is not None:
        show_panel(viewer).session.open(Path(path))
        return [(None,)]  # napari's sign for "read, and nothing to add"
    case = read_case(path)
    return [
        (case.photograph.pixels, {"name": case.photograph.name}, "image"),
        (case.vessels.view("uint8"), {"name": "Vessels"}, "labels"),
    ]
