"""The viewer as the panel sees it: one photograph, and layers that lie exactly over it."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from napari.layers import Image, Layer
from qtpy.QtCore import QTimer

from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.errors import VesselError
from napari_vesselcrf.io.images import Photograph

OURS = "napari-vesselcrf"  # a metadata key on every layer that a panel made
_TRANSFORMS = ("scale", "translate", "rotate", "shear", "affine", "units")


class Canvas:
    """Layers are held by role, never found by name, and come back if the user deletes them."""

    def __init__(self, viewer: Any, complain: Callable[[Exception], None]) -> None:
        self.viewer, self._complain = viewer, complain
        self.closed = False
        self.image: Any = None
        self._layers: dict[str, Layer] = {}
        self._wanted: set[str] = set()
        self._hidden: list[Layer] = []

    def soon(self, action: Callable[[], object]) -> None:
        """Run ``action`` once napari has finished with the current event."""
        image = self.image

        def run() -> None:
            try:
                if not self.closed and self.image is image:
                    action()
            except VesselError as error:
                self._complain(error)

        QTimer.singleShot(0, run)

    def show_photograph(self, photograph: Photograph, layer: Any) -> None:
        """Show it in ``layer``, or in a layer of our own."""
        self.release()
        if self.image is not None and self.image != layer and self.image in self.viewer.layers:
            if OURS in self.image.metadata:
                self.viewer.layers.remove(self.image)
            else:
                self.image.visible = False
        for role in list(self._layers):
            self.remove(role)
        if layer is not None and not _shows(layer, photograph):
            layer.visible, layer = False, None  # napari's reader shows some files in false colours
        if layer is None:
            layer = Image(photograph.pixels, name=photograph.name, metadata={OURS: True})
        self.image, layer.visible = layer, True
        for name in _TRANSFORMS:
            getattr(self.image.events, name).connect(self._align)
        self.restore_photograph()
        self.fit()

    def release(self) -> None:
        if self.image is not None:
            for name in _TRANSFORMS:
                getattr(self.image.events, name).disconnect(self._align)

    def restore_photograph(self) -> None:
        if self.image not in self.viewer.layers:
            self.viewer.layers.insert(0, self.image)

    def get(self, role: str) -> Any:
        layer = self._layers.get(role)
        return layer if layer is not None and layer in self.viewer.layers else None

    def wants(self, role: str) -> bool:
        return role in self._wanted

    def layer(self, role: str, make: Callable[[], Layer]) -> Any:
        if self.get(role) is None:
            self.restore_photograph()
            active = self.viewer.layers.selection.active
            layer = self._layers[role] = make()
            layer.metadata[OURS] = True
            layer.visible = self.wants(role)
            self._copy_transform(layer)
            self.viewer.layers.append(layer)
            self.viewer.layers.selection.active = active
        return self._layers[role]

    def remove(self, role: str) -> None:
        if (layer := self.get(role)) is not None:
            self.viewer.layers.remove(layer)
        self._layers.pop(role, None)

    def show_only(self, roles: Iterable[str]) -> None:
        self._wanted = set(roles)
        for role, layer in self._layers.items():
            if layer.visible != self.wants(role):
                layer.visible = self.wants(role)

    def set_shown(self, role: str, shown: bool = True) -> None:
        self.show_only(self._wanted | {role} if shown else self._wanted - {role})

    def hide_overlays(self, hidden: bool) -> None:
        if hidden:
            self._hidden += [layer for layer in self._layers.values() if layer.visible]
        for layer in self._hidden:
            layer.visible = not hidden
        if not hidden:
            self._hidden = []

    def use(self, role: str, mode: str) -> None:
        """Make the layer the one that the mouse works on, in plain sight."""
        layers, layer = self.viewer.layers, self._layers[role]
        self.restore_photograph()
        self.set_shown(role)
        self.image.visible = True
        lowest = min(layers.index(own) for own in self._layers.values() if own in layers)
        if layers.index(self.image) > lowest:
            layers.move(layers.index(self.image), lowest)
        layers.selection.active = layer
        layer.mode = mode

    def put_tools_down(self) -> None:
        if self.image is not None and self.image in self.viewer.layers:
            self.viewer.layers.selection.active = self.image

    def fit(self) -> None:
        self.viewer.reset_view()

    def zoom_to(self, centre: Point, span: float) -> None:
        """Show about ``span`` pixels of the photograph around ``centre``."""
        self.fit()
        self.viewer.camera.zoom *= max(1.0, min(self.image.level_shapes[0][:2]) / span)
        self.viewer.camera.center = self.image.data_to_world(centre)

    def on_screen(self, points: np.ndarray) -> float:
        """The extent of photograph points, in screen pixels."""
        world = np.array([self.image.data_to_world(point) for point in points])
        return float(np.linalg.norm(np.ptp(world, axis=0)) * self.viewer.camera.zoom)

    def _align(self) -> None:
        for layer in self._layers.values():
            self._copy_transform(layer)

    def _copy_transform(self, layer: Layer) -> None:
        for name in _TRANSFORMS:
            mine, wanted = getattr(layer, name), getattr(self.image, name)
            if name == "affine":
                mine, wanted = mine.affine_matrix, wanted.affine_matrix
            if not np.array_equal(mine, wanted):
                setattr(layer, name, wanted)


def _shows(layer: Any, photograph: Photograph) -> bool:
    """Whether the layer holds the photograph's own picture, and not CMYK, planes or 12 bits."""
    shape = tuple(layer.data.shape)
    if layer.source.path:
        return shape == photograph.pixels.shape and layer.dtype == np.uint8
    return layer.ndim == 2 and shape[:2] == photograph.pixels.shape[:2]
