"""Work the panel as a person does: with the mouse and the keys, in a real window."""

import os
import shutil
import subprocess
import time
from itertools import pairwise

import numpy as np
import pytest
from qtpy.QtCore import QEvent, QPoint, QPointF, Qt
from qtpy.QtGui import QMouseEvent
from qtpy.QtTest import QTest
from qtpy.QtWidgets import QAbstractButton, QApplication, QComboBox, QMenu, QTabWidget

from napari_vesselcrf.gui.keys import REPEAT_GAP
from napari_vesselcrf.gui.plugin import show_panel

LEFT, NO_KEYS = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, viewer):
        self.viewer = viewer
        self.panel = show_panel(viewer, tidy=True)
        self.session = self.panel.session
        viewer.window.resize(1366, 740)
        self._canvas = viewer.window._qt_viewer.canvas
        self.settle()

    @property
    def record(self):
        return self.session.case.record

    @property
    def message(self):
        return self.panel.message.text()

    def layer(self, role):
        return self.panel.canvas.get(role)

    def settle(self):
        deadline, quiet = time.monotonic() + 120, 0
        while quiet < 3:
            assert time.monotonic() < deadline, "the panel is stuck busy"
            QApplication.processEvents()
            time.sleep(0.005)
            quiet = 0 if self.session.busy else quiet + 1

    def open(self, path):
        self.session.open(path)
        self.settle()

    def press(self, text, wait=True):
        buttons = self.panel.findChildren(QAbstractButton)
        (button,) = (b for b in buttons if b.text() == text and b.isVisible())
        QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))
        if wait:
            self.settle()

    def choose_action(self, text):
        menus = self.panel.findChildren(QMenu)
        (action,) = (a for menu in menus for a in menu.actions() if a.text() == text)
        action.trigger()
        self.settle()

    def choose_model(self, name):
        (box,) = (b for b in self.panel.findChildren(QComboBox) if b.findData(name) >= 0)
        box.setCurrentIndex(box.findData(name))

    def key(self, key, action=QTest.keyClick, modifier=NO_KEYS):
        action(self._canvas.native, key, modifier)
        QTest.qWait(2 * REPEAT_GAP)
        self.settle()

    def tab(self, title):
        tabs = self.panel.steps[4].findChild(QTabWidget)
        tabs.setCurrentIndex([tabs.tabText(i) for i in range(tabs.count())].index(title))
        self.settle()
        return tabs.currentWidget()

    def drag(self, *points, moves=6, modifier=NO_KEYS):
        """Press at the first (row, column) of the photograph, and release at the last."""
        spots, self._modifier = [self._on_screen(point) for point in points], modifier
        legs = (np.linspace(start, end, moves + 1)[1:] for start, end in pairwise(spots))
        path = np.concatenate([spots[:1], *legs])
        self._mouse(QEvent.Type.MouseMove, path[0], Qt.MouseButton.NoButton)
        self._mouse(QEvent.Type.MouseButtonPress, path[0], LEFT)
        for spot in path[1:]:
            self._mouse(QEvent.Type.MouseMove, spot, LEFT)
        self._mouse(QEvent.Type.MouseButtonRelease, path[-1], Qt.MouseButton.NoButton)
        self.settle()

    def flick(self, start, end):
        """A drag from the X server, all of which has happened before the window hears of any."""
        corner = self._canvas.native.mapToGlobal(QPoint(0, 0))
        spots = np.linspace(self._on_screen(start), self._on_screen(end), 5)
        first, *rest = (
            ("mousemove", *np.round(s + np.array([corner.x(), corner.y()])).astype(int))
            for s in spots
        )
        self.x_input(*first, "mousedown", 1, *np.concatenate(rest), "mouseup", 1)

    def take_keyboard(self):
        """With no window manager, nothing else gives the window the focus."""
        self.x_input("windowfocus", int(self.panel.window().winId()))

    def x_input(self, *words):
        # It goes to whichever window is on top: never a person's, nor another worker's.
        virtual = "xvfb-run" in os.environ.get("XAUTHORITY", "")
        if not (virtual and shutil.which("xdotool")) or "PYTEST_XDIST_WORKER" in os.environ:
            pytest.skip("needs xdotool and a display of its own, as scripts/check.py gives it")
        subprocess.run(["xdotool", *map(str, words)], check=True)
        QTest.qWait(100)
        self.settle()

    def _on_screen(self, point):
        world = np.array(self.panel.canvas.image.data_to_world(point))
        camera, native = self.viewer.scene.camera, self._canvas.native
        offset = (world - camera.center[-2:])[::-1] * camera.zoom
        return np.array([native.width(), native.height()]) / 2 + offset

    def _mouse(self, kind, spot, held):
        native, place = self._canvas.native, QPointF(*spot.round())
        button = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseMove else LEFT
        event = QMouseEvent(kind, place, native.mapToGlobal(place), button, held, self._modifier)
        QApplication.sendEvent(native, event)
        time.sleep(0.03)  # napari drops moves that come too fast
        QApplication.processEvents()
