"""What napari calls, apart from the panel itself."""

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
    import napari

    panel = show_panel(napari.Viewer(title="Retinal vessels"), tidy=True)
    if path:
        panel.session.open(path)
    elif sample:
        panel.session.open_sample()
    napari.run()


def sample() -> list[tuple]:
    from skimage.data import retina

    return [(retina(), {"name": "Sample fundus"}, "image")]


def dicom_reader(path: str | list[str]) -> Reader | None:
    from napari_vesselcrf.io.images import read_photograph

    if not isinstance(path, str):
        return None
    return lambda file: [(read_photograph(file), {"name": Path(file).stem}, "image")]


def case_reader(path: str | list[str]) -> Reader | None:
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
