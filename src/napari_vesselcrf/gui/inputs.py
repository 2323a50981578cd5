"""Keep what a person types, and keep the mouse wheel from changing what they did not mean to."""

from qtpy.QtCore import QEvent, QObject
from qtpy.QtWidgets import QAbstractSpinBox, QApplication, QComboBox, QLineEdit, QWidget


def finish_typing() -> None:
    """Take up a box's text as Enter would. Keys, and on macOS buttons, leave the focus in it."""
    if isinstance(box := QApplication.focusWidget(), QLineEdit | QAbstractSpinBox):
        box.clearFocus()


class WheelGuard(QObject):
    """The wheel scrolls the panel, even over one of its boxes, whose value it would change."""

    def __init__(self, panel: QWidget) -> None:
        super().__init__(panel)
        for kind in (QComboBox, QAbstractSpinBox):
            for box in panel.findChildren(kind):
                box.installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """Pass a wheel event on to the box's parent."""
        if is_wheel := event.type() == QEvent.Type.Wheel:
            event.ignore()
        return is_wheel
