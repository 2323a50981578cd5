"""Step 1: a photograph, an open layer, a folder or a case; and the field of view."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from magicgui.widgets import ComboBox
from napari.layers import Image
from qtpy.QtWidgets import QMenu, QPushButton

from napari_vesselcrf.anatomy.fov import checked_fov, find_fov
from napari_vesselcrf.case.archive import SUFFIX
from napari_vesselcrf.core.arrays import Array, Mask
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui.canvas import OURS
from napari_vesselcrf.gui.drafts import drafts, drafts_folder
from napari_vesselcrf.gui.overlays.masks import PaintedMask
from napari_vesselcrf.gui.steps.step import Bench, Step
from napari_vesselcrf.gui.widgets import ask_for_folder, ask_to_open, row, sentence
from napari_vesselcrf.io.images import IMAGE_SUFFIXES, Photograph, open_photograph, read_mask
from napari_vesselcrf.review.corrections import Corrections

FIELD = "Field of view"
IMAGES = "Images (" + " ".join(f"*{s} *{s.upper()}" for s in IMAGE_SUFFIXES) + ")"


class OpenStep(Step):
    """Open something, and correct its field of view."""

    TITLE = "1  Open"

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._field = PaintedMask(
            self.session, self.canvas, FIELD, "#76ff03", 0.25, self._field_painted
        )
        self._layers = ComboBox(choices=self._image_layers, nullable=True)
        self._layers.native.activated.connect(bench.guarded(lambda: self.adopt(self._layers.value)))
        self._drafts, self._draft_menu = QPushButton("Unsaved work"), QMenu(self)
        self._drafts.setMenu(self._draft_menu)
        self._draft_menu.aboutToShow.connect(self._list_drafts)
        self.assemble(
            bench.button("Open photograph…", self._ask),
            row(
                bench.button("Open folder…", self._ask_folder, "Photographs, or a batch's results"),
                bench.button("Sample", self.session.open_sample),
                self._drafts,
            ),
            row(sentence("Or use an open layer:"), self._layers.native),
            sentence("The field of view is found for you. To check or correct it:"),
            row(
                bench.tool(
                    "Show field", lambda: self._use_field("pan_zoom"), "Green is the field of view."
                ),
                bench.tool(
                    "Add", lambda: self._use_field("paint"), "Paint over retina that is missed."
                ),
                bench.tool(
                    "Remove", lambda: self._use_field("erase"), "Paint over what is not retina."
                ),
            ),
            row(
                bench.button("Load field mask…", self._load_field),
                bench.button("Find again", self._find_field),
            ),
        )
        self.session.photograph_lost.connect(self._relocate)

    def refresh(self) -> None:
        """Name the photograph, and offer any drafts and layers."""
        case = self.session.case
        advice = "Open a fundus photograph or a saved case, or drop one on the window."
        self.advice.setText(f"Showing {case.photograph.name}." if case else advice)
        self._drafts.setVisible(any(drafts_folder().glob(f"*{SUFFIX}")))
        self._layers.reset_choices()
        if case and self.canvas.wants(FIELD):
            self._field.show_mask(case.fov)

    def layer_added(self, layer: Any) -> None:
        """A dropped photograph is taken up at once, unless it may be only a mask."""
        if isinstance(layer, Image) and OURS not in layer.metadata and layer != self.canvas.image:
            dropped = layer.rgb and (layer.source.path or layer.source.sample)
            if dropped or self.canvas.image not in self.canvas.viewer.layers:
                self.adopt(layer)

    def adopt(self, layer: Any) -> None:
        """Open an image layer as the photograph."""
        if layer is None:
            return
        data, path = layer.data[0] if layer.multiscale else layer.data, layer.source.path
        data = getattr(data, "__wrapped__", data)  # napari's proxy is not an array to OpenCV
        self.session.open_photograph(lambda: _photograph(data, path), layer)

    def _image_layers(self, _: object) -> list[tuple[str, Any]]:
        images = (layer for layer in self.canvas.viewer.layers if isinstance(layer, Image))
        return [(layer.name, layer) for layer in images if OURS not in layer.metadata]

    def _ask(self) -> None:
        near = self.session.case.photograph.path if self.session.case else None
        patterns = IMAGES.replace("Images (", f"Photographs and cases (*{SUFFIX} ")
        if path := ask_to_open(self, "Open a photograph or a case", patterns, near):
            self.session.open(path)

    def _ask_folder(self) -> None:
        if folder := ask_for_folder(self, "Open a folder of photographs or results"):
            self.session.open(folder)

    def _list_drafts(self) -> None:
        self._draft_menu.clear()
        for path, name in drafts().items():
            self._draft_menu.addAction(
                name.replace("&", "&&"), lambda path=path: self.session.open(path)
            )

    def _relocate(self, case_path: Path, problem: str) -> None:
        self.session.complain(VesselError(problem))
        if path := ask_to_open(self, f"{problem} Where is it?", IMAGES, case_path):
            self.session.open(case_path, path)

    def _use_field(self, mode: str) -> None:
        case = self.session.require()
        self._field.show_mask(case.fov)
        self.canvas.get(FIELD).brush_size = round(case.record.measurements.disc_diameter / 2)
        self.canvas.use(FIELD, mode)

    def _field_painted(self, added: Array, removed: Array) -> None:
        self._set_field(Corrections(added, removed).applied_to(self.session.require().fov))

    def _load_field(self) -> None:
        shape = self.session.require().fov.shape
        if path := ask_to_open(self, "Load a field-of-view mask", IMAGES):
            self._set_field(read_mask(path, shape, kind="field"))

    def _find_field(self) -> None:
        self._set_field(find_fov(self.session.require().photograph.pixels), by_hand=False)

    def _set_field(self, fov: Mask, by_hand: bool = True) -> None:
        case = self.session.require()
        self.canvas.set_shown(FIELD)
        try:
            fov = checked_fov(fov, case.fov.shape)
        except VesselError:
            self._field.show_mask(case.fov)
            raise
        self.session.commit(replace(case.edited(fov_edited=by_hand), fov=fov))


def _photograph(data: Any, path: str | None) -> Photograph:
    """A dropped file goes through our own loader, unless its pixels were changed in napari."""
    if not (path and Path(path).is_file()):
        return Photograph.of_array(data)
    stored = open_photograph(path)
    plain_colour = data.dtype == np.uint8 and data.shape[2:] == (3,)
    if (
        plain_colour
        and (
            data.shape != stored.pixels.shape
            or np.abs(np.subtract(data[::8, ::8], stored.pixels[::8, ::8], dtype=int)).mean() > 1
        )
        and data.max() > 16
    ):
        return replace(Photograph.of_array(data), burnt_in_text=stored.burnt_in_text)
    return stored
