"""The panel's keys, which come before napari's own on the viewer and on the panel's layers."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from qtpy.QtCore import QTimer

REPEAT_GAP = 60  # ms between the release and the press that make one repeat of a held key


class Keys:
    """The active layer hears a key before the viewer, and most layers use some of our letters."""

    def __init__(self, viewer: Any) -> None:
        self._viewer, self._hint = viewer, ""
        self._actions: Mapping[str, Callable[..., object]] = {}
        self._earlier: list[tuple[Any, dict[str, Any]]] = []

    def bind(self, actions: Mapping[str, Callable[..., object]], hint: str) -> None:
        """Use these, and show ``hint`` in the status bar in place of napari's keys."""
        self._actions, self._hint = actions, hint
        self.claim(self._viewer)
        self._viewer.events.help.connect(self._correct_hint)

    def claim(self, owner: Any) -> None:
        """Bind them on a layer too."""
        earlier = {key: owner.bind_key(key, None, overwrite=True) for key in self._actions}
        self._earlier.append((owner, earlier))
        for key, action in self._actions.items():
            owner.bind_key(key, action, overwrite=True)
        owner.help = self._hint

    def release(self, owner: Any) -> None:
        """Give a layer its own keys back."""
        for index, (claimed, earlier) in enumerate(self._earlier):
            if claimed is owner:
                del self._earlier[index]
                for key, action in earlier.items():
                    owner.bind_key(key, action, overwrite=True)
                return

    def release_all(self) -> None:
        """Leave the viewer as it was found."""
        self._viewer.events.help.disconnect(self._correct_hint)
        while self._earlier:
            self.release(self._earlier[-1][0])

    def _correct_hint(self) -> None:
        active = self._viewer.layers.selection.active
        ours = active is not None and any(active == layer for layer, _ in self._earlier[1:])
        if ours and self._viewer.help != self._hint:
            active.help = self._hint
            QTimer.singleShot(0, lambda: setattr(self._viewer, "help", active.help))


class Held:
    """A key that acts while it is down.

    X11 repeats a key as a release and a press, and Qt cannot always tell those from real ones.
    """

    def __init__(self, act: Callable[[bool], None]) -> None:
        self._act = act
        self._released = QTimer(singleShot=True, interval=REPEAT_GAP)
        self._released.timeout.connect(lambda: act(False))

    def binding(self) -> Callable[[object], Iterator[None]]:
        """For napari, which runs it up to the ``yield`` on a press and on from it on a release."""

        def hold(_: object) -> Iterator[None]:
            self._released.stop()
            self._act(True)
            yield
            self.let_go()

        return hold

    def let_go(self, *_: object) -> None:
        """End the action, unless the key is pressed again at once."""
        self._released.start()
