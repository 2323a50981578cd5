"""Make a key act once, however long it is held."""

from qtpy.QtCore import QEvent, QObject, Qt, QTimer
from qtpy.QtWidgets import QApplication

from napari_vesselcrf.gui.keys import REPEAT_GAP

_KEY_EVENTS = (QEvent.Type.KeyPress, QEvent.Type.ShortcutOverride, QEvent.Type.KeyRelease)


class Latch(QObject):
    """Neither napari nor, on a busy machine, Qt marks every repeat, so it waits for a release."""

    def __init__(self, key: Qt.Key, parent: QObject) -> None:
        super().__init__(parent)
        self._key, self._is_down = key, False
        self._released = QTimer(self, singleShot=True, interval=REPEAT_GAP)
        self._released.timeout.connect(self._open)

    def is_new_press(self) -> bool:
        """Ask at each press. The whole application is watched only while the key is down."""
        was_down, self._is_down = self._is_down, True
        QApplication.instance().installEventFilter(self)
        return not was_down

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A release counts unless a press follows at once."""
        if event.type() in _KEY_EVENTS and event.key() == self._key:
            if event.type() == QEvent.Type.KeyRelease and not event.isAutoRepeat():
                self._released.start()
            else:
                self._released.stop()
        return False

    def _open(self) -> None:
        self._is_down = False
        QApplication.instance().removeEventFilter(self)
