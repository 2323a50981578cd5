"""The cross on the fovea."""

import numpy as np
from napari.layers import Points

from napari_vesselcrf.anatomy.lines import Point, is_inside
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui.canvas import Canvas
from napari_vesselcrf.gui.overlays.clicks import Clicks
from napari_vesselcrf.gui.session import Session

ROLE = "Fovea"


class FoveaMark:
    """Turns a click into an edit of the fovea."""

    def __init__(self, session: Session, canvas: Canvas) -> None:
        self._session, self._canvas = session, canvas
        self._clicks = Clicks(canvas, self._clicked)

    def refresh(self) -> None:
        """Draw the case's fovea, if it has one."""
        measured = self._session.require().record.measurements
        layer = self._canvas.layer(ROLE, lambda: Points(ndim=2, name=ROLE))
        layer.data = np.array([measured.fovea] if measured.fovea else []).reshape(-1, 2)
        layer.symbol, layer.size = "cross", measured.disc_diameter / 5
        layer.face_color, layer.border_color, layer.border_width = "white", "black", 0.03
        layer.selected_data, layer.editable = set(), False
        self._clicks.listen_on(layer)

    def place(self) -> None:
        """Take the next click as the fovea."""
        self.refresh()
        self._canvas.fit()
        self._canvas.use(ROLE, "pan_zoom")

    def _clicked(self, point: Point, _: bool) -> None:
        case = self._session.require()
        if not (is_inside(point, case.fov.shape) and case.fov[tuple(np.round(point).astype(int))]):
            raise VesselError("That is outside the field of view; click the macula's centre.")
        self._session.commit(case.edited(measurements=case.record.measurements.with_fovea(point)))
