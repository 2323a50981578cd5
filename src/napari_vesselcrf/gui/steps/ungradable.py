"""The button with which a person rules a photograph out, and says why."""

from functools import partial

from qtpy.QtWidgets import QInputDialog, QMenu, QPushButton

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.gui.steps.step import Bench

REASONS = (
    "out of focus",
    "too dark or too bright",
    "hazy media or a small pupil",
    "the disc or the vessels are out of view",
    "an artefact hides the vessels",
    "disease hides the vessels",
)


class UngradableButton(QPushButton):
    """Its menu gives each reason a digit."""

    def __init__(self, bench: Bench) -> None:
        super().__init__("Ungradable (U)")
        self.setToolTip("Leave this photograph's measures empty, with a reason")
        self._bench, self._session = bench, bench.session
        self.reasons = menu = QMenu(self)
        for digit, reason in enumerate(REASONS, 1):
            menu.addAction(
                f"&{digit}  {reason.capitalize()}", bench.guarded(partial(self._reject, reason))
            )
        menu.addAction(f"&{len(REASONS) + 1}  Another reason…", bench.guarded(self._ask))
        self._back = menu.addAction("&0  Gradable after all", bench.guarded(self._take_back))
        self.clicked.connect(bench.guarded(self.offer))
        self._session.leaving.connect(menu.close)

    def offer(self) -> None:
        """Show the reasons, unless another photograph is about to take this one's place."""
        rejected = self._session.require().record.rejected
        if not self._session.disk.has("open"):
            self._back.setVisible(bool(rejected))
            self.reasons.popup(self.mapToGlobal(self.rect().bottomLeft()))

    def _ask(self) -> None:
        reason, confirmed = QInputDialog.getText(self, "Ungradable", "Why is it ungradable?")
        if confirmed:
            self._reject(" ".join(reason.split()).rstrip("."))

    def _reject(self, reason: str) -> None:
        if not reason:
            raise VesselError("A photograph is only marked ungradable with a reason.")
        self._session.commit(self._session.require().edited(rejected=reason))

    def _take_back(self) -> None:
        self._session.commit(self._session.require().noting(rejected=""))
