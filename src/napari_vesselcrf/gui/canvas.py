"""The viewer as the panel sees it: one photograph, and layers that lie exactly over it."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from napari.layers import Image, Layer
from qtpy.QtCore import QTimer

from napari_vesselcrf.anatomy.lines import Point
from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui.keys import Keys
from napari_vesselcrf.io.images import Photograph

OURS = "napari-vesselcrf"  # a metadata key on every layer that a panel made
BACKDROP = "View"  # the role of a picture that stands in for the photograph
ZOOM_PAUSE = 40  # ms for which the zoom must rest before lines are redrawn to suit it
_TRANSFORMS = ("scale", "translate", "rotate", "shear", "affine", "units")


class Canvas:
    """Layers are held by role, never found by name, and come back if the user deletes them."""

    def __init__(self, viewer: Any, complain: Callable[[Exception], None]) -> None:
        self.viewer, self._complain = viewer, complain
        self.closed = False
        self.photograph: Photograph | None = None
        self._tag: dict[str, Any] = {}
        self._away: set[str] = set()
        self.image: Any = None
        self._layers: dict[str, Layer] = {}
        self._wanted: set[str] = set()
        self._leaders: dict[str, str] = {}
        self._peeking = False
        self.view_changed: list[Callable[[], None]] = []  # the zoom, or what is on show
        self.keys = Keys(viewer)
        self._resting = QTimer(singleShot=True, interval=ZOOM_PAUSE)
        self._resting.timeout.connect(self._announce_view)
        viewer.scene.camera.events.zoom.connect(self._zoomed)

    @property
    def screen_pixel(self) -> float:
        """The length of one, in pixels of the photograph."""
        return 1 / self.on_screen(np.array([[0, 0], [0, 1]]))

    def soon(self, action: Callable[[], object]) -> None:
        """Run ``action`` once napari has finished with the current event."""
        photograph = self.photograph

        def run() -> None:
            try:
                if not self.closed and self.photograph is photograph:
                    action()
            except VesselError as error:
                self._complain(error)

        QTimer.singleShot(0, run)

    def show_photograph(self, photograph: Photograph, layer: Any) -> None:
        """Show it in ``layer``, or in a layer of our own."""
        self.release()
        self.photograph = photograph
        for role in self._layers:
            self.put_away(role)
        if layer is not None and not _shows(layer, photograph):
            layer.visible, layer = False, None  # napari's reader shows some files in false colours
        if self.image is not None and self.image != layer:
            if OURS not in self.image.metadata:
                self.image.visible = False
            elif layer is None:
                layer = self.image
                layer.data, layer.name = photograph.pixels, photograph.name
            elif self.image in self.viewer.layers:
                self.viewer.layers.remove(self.image)
        if layer is None:
            layer = Image(photograph.pixels, name=photograph.name, metadata={OURS: self._tag})
        self.image, layer.visible = layer, True
        self.keys.claim(layer)
        for name in _TRANSFORMS:
            getattr(self.image.events, name).connect(self._align)
        self._align()
        self.restore_photograph()
        self.fit()
        self.viewer.status = ""  # it names the last photograph until the mouse moves

    def close(self) -> None:
        """Leave the layers for a later panel to clear."""
        self.closed = True
        self.release()
        self.keys.release_all()
        self.viewer.scene.camera.events.zoom.disconnect(self._zoomed)
        self._tag.update(closed=True, path=self.photograph and self.photograph.path)

    def clear_leftovers(self) -> Path | None:
        """Remove the layers of a panel that was closed, and give the photograph that it showed."""
        left = [layer for layer in self.viewer.layers if layer.metadata.get(OURS, {}).get("closed")]
        for layer in left:
            self.viewer.layers.remove(layer)
        return left[0].metadata[OURS]["path"] if left else None

    def release(self) -> None:
        """Stop following the photograph's layer."""
        if self.image is not None:
            self.keys.release(self.image)
            for name in _TRANSFORMS:
                getattr(self.image.events, name).disconnect(self._align)

    def restore_photograph(self) -> None:
        """Put it back if it was deleted, and under the overlays if it was moved."""
        layers = self.viewer.layers
        if self.image not in layers:
            layers.append(self.image)
        places = [layers.index(own) for own in self._layers.values() if own in layers]
        if places and layers.index(self.image) > min(places):
            layers.move(layers.index(self.image), min(places))

    def get(self, role: str) -> Any:
        """The role's layer, or None if it is absent or put away."""
        layer = self._layers.get(role)
        present = layer is not None and role not in self._away and layer in self.viewer.layers
        return layer if present else None

    def wants(self, role: str) -> bool:
        """Whether the current step shows this role."""
        return role == BACKDROP or self._leaders.get(role, role) in self._wanted

    def show_together(self, leader: str, follower: str) -> None:
        """Show one role whenever another is shown."""
        self._leaders[follower] = leader

    def layer(self, role: str, make: Callable[[], Layer]) -> Any:
        """The role's layer. One that was put away comes back empty."""
        if role in self._away:
            self._away.remove(role)
            self._layers[role].visible = self._is_on_show(role)
        if self.get(role) is None:
            self.restore_photograph()
            active = self.viewer.layers.selection.active
            layer = self._layers[role] = make()
            layer.metadata[OURS] = self._tag
            layer.visible = self._is_on_show(role)
            self._copy_transform(layer)
            layers = self.viewer.layers
            layers.insert(layers.index(self.image) + 1 if role == BACKDROP else len(layers), layer)
            self.keys.claim(layer)
            layers.selection.active = active
        return self._layers[role]

    def put_away(self, role: str) -> None:
        """Empty and hide the layer: napari takes a long time to remove one and add another."""
        if role in self._layers and role not in self._away:
            self._away.add(role)
            layer = self._layers[role]
            layer.visible = False
            is_picture = hasattr(layer, "dtype")
            layer.data = np.zeros((1, 1, *layer.data.shape[2:]), layer.dtype) if is_picture else []

    def show_only(self, roles: Iterable[str]) -> None:
        """Show these roles, now and whenever their layers are made."""
        self._wanted = set(roles)
        for role, layer in self._layers.items():
            if layer.visible != (shown := self._is_on_show(role)):
                layer.visible = shown
        self._zoomed()

    def set_shown(self, role: str, shown: bool = True) -> None:
        """Show or hide one role, and leave the rest."""
        self.show_only(self._wanted | {role} if shown else self._wanted - {role})

    def hide_overlays(self, hidden: bool) -> None:
        """Hide everything over the photograph for a moment, or bring it back."""
        if hidden != self._peeking:
            self._peeking = hidden
            self.show_only(self._wanted)

    def use(self, role: str, mode: str) -> None:
        """Make the layer the one that the mouse works on, in plain sight."""
        layers, layer = self.viewer.layers, self._layers[role]
        self.restore_photograph()
        self.set_shown(role)
        self.image.visible = True
        layers.selection.active = layer
        layer.mode = mode

    def put_tools_down(self) -> None:
        """Let the mouse pan and zoom again."""
        if self.image is not None and self.image in self.viewer.layers:
            self.viewer.layers.selection.active = self.image

    def fit(self) -> None:
        """Show the whole photograph."""
        self.viewer.fit_to_view(layers=[self.image])  # zones, and emptied layers, reach further

    def zoom_to(self, centre: Point, span: float) -> None:
        """Show about ``span`` pixels of the photograph around ``centre``."""
        self.fit()
        self.viewer.scene.camera.zoom *= max(1.0, min(self.image.level_shapes[0][:2]) / span)
        self.viewer.scene.camera.center = self.image.data_to_world(centre)

    def on_screen(self, points: np.ndarray) -> float:
        """The extent of photograph points, in screen pixels."""
        world = np.array([self.image.data_to_world(point) for point in points])
        return float(np.linalg.norm(np.ptp(world, axis=0)) * self.viewer.scene.camera.zoom)

    def _is_on_show(self, role: str) -> bool:
        hidden = role in self._away or (self._peeking and role != BACKDROP)
        return self.wants(role) and not hidden

    def _zoomed(self) -> None:
        self._resting.start()

    def _announce_view(self) -> None:
        if not self.closed and self.image is not None:
            for listener in self.view_changed:
                listener()

    def _align(self) -> None:
        self._zoomed()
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
