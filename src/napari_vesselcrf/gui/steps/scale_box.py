"""The box for the camera's microns per pixel."""

from qtpy.QtWidgets import QLineEdit

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui.steps.step import Bench

UNIT = "µm/px"


class ScaleBox(QLineEdit):
    """Empty, or 0, is the automatic scale."""

    def __init__(self, bench: Bench) -> None:
        super().__init__(placeholderText=f"Scale in {UNIT}")
        self._session = bench.session
        self.setToolTip("The camera's microns per pixel; leave it empty for the automatic scale")
        self.setFixedWidth(150)
        self.editingFinished.connect(bench.guarded(self._take_up))
        self.returnPressed.connect(self.clearFocus)  # or it would take the panel's keys
        self._session.opened.connect(self._show_scale)

    def refresh(self) -> None:
        """Show the case's scale, unless a person is typing another."""
        if not self.isModified():
            self._show_scale()

    def _show_scale(self, *_: object) -> None:
        scale = self._session.case and self._session.case.record.microns_per_pixel
        self.setText(f"{scale:g} {UNIT}" if scale else "")

    def _take_up(self) -> None:
        if not self.isModified():
            return
        typed = self.text().replace(UNIT, "").strip()
        self._show_scale()  # which stays if the new one is refused
        try:
            scale = float(typed.replace(",", ".") or 0) or None
        except ValueError:
            raise VesselError(f"The scale must be a number, such as 6.5, not '{typed}'.") from None
        if scale != (case := self._session.require()).record.microns_per_pixel:
            self._session.commit(case.with_scale(scale).edited())
