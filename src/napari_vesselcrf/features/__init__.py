"""The published features.

Every module here with a ``LABELS`` tuple and a ``compute(picture, parameters)`` that returns one
plane for each label is a feature, named after its file. Nothing else needs to know about it.
"""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

import cv2
import numpy as np

from napari_vesselcrf.core.arrays import Mask, Plane
from napari_vesselcrf.core.parameters import Parameters
from napari_vesselcrf.core.threads import in_threads
from napari_vesselcrf.features.picture import Picture


@cache
def available() -> dict[str, ModuleType]:
    """Each feature's module, by name."""
    modules = {m.name: import_module(f"{__name__}.{m.name}") for m in iter_modules(__path__)}
    return {name: module for name, module in modules.items() if hasattr(module, "LABELS")}


def labels(names: Iterable[str]) -> list[str]:
    """Of the planes that ``compute`` gives for these features."""
    return [label for name in names for label in available()[name].LABELS]


def compute(names: Iterable[str], picture: Picture, parameters: Parameters) -> list[Plane]:
    """The planes of the named features, each standardised within the field of view."""
    planes = [plane for name in names for plane in available()[name].compute(picture, parameters)]
    return in_threads(lambda plane: standardise(plane, picture.fov), planes)


def standardise(plane: Plane, fov: Mask) -> Plane:
    """To mean 0 and deviation 1 inside the field."""
    mean, spread = (value.item() for value in cv2.meanStdDev(plane, mask=fov.view(np.uint8)))
    centred = plane - np.float32(mean)
    centred /= max(spread, 1e-6)
    return centred
