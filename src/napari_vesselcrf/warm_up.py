"""Compile the kernels before they are needed. It takes seconds once, and is then cached."""

from collections.abc import Callable

import numpy as np
from numba.core import event

from napari_vesselcrf.anatomy.calibre.optics import Optics
from napari_vesselcrf.anatomy.calibre.profiles import Profiles
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.model.roles import VesselModel
from napari_vesselcrf.model.view import View


class _Announcer(event.Listener):
    def __init__(self, announce: Callable[[str], None]) -> None:
        self._announce: Callable[[str], None] | None = announce

    def on_start(self, _: event.Event) -> None:
        if self._announce:
            self._announce("Preparing for this computer; only the first run waits for this.")
        self._announce = None

    def on_end(self, _: event.Event) -> None:
        pass


def warm_up(model: VesselModel, announce: Callable[[str], None] = lambda _: None) -> None:
    """Run ``model`` once on a tiny picture; ``announce`` hears if that needs compiling."""
    image = np.random.default_rng(0).integers(255, size=(64, 64, 3), dtype=np.uint8)
    parameters = Parameters(**dict.fromkeys(Parameters.model_fields, 3))
    with event.install_listener("numba:compile", _Announcer(announce)):
        unary = model.unary(View.of_field(image, np.ones((64, 64), bool), 1), parameters)
        model.crf.solve(unary.score, unary.pairwise_feature)
        one = np.ones((1, 2))
        profiles = Profiles.straight(unary.score, 32 * one, one, 8 * one[:, 0], 4)
        Optics.usual(1).fit(profiles)
