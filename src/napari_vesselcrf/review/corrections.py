"""Pixels that a person has decided, kept apart from any one segmentation."""

from dataclasses import dataclass, field

import numpy as np

from napari_vesselcrf.core.arrays import Array, Mask, Shape, Window


def _no_pixels() -> Array:
    return np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class Corrections:
    """Flat indices into the photograph. A pixel is in at most one of the two."""

    vessel: Array = field(default_factory=_no_pixels)
    background: Array = field(default_factory=_no_pixels)

    @classmethod
    def within(cls, window: Window, shape: Shape, vessel: Mask, background: Mask) -> "Corrections":
        """From two masks of a window of the photograph."""

        def flat(mask: Mask) -> Array:
            rows, columns = np.nonzero(mask)
            return (rows + window[0].start) * shape[1] + columns + window[1].start

        return cls(flat(vessel), flat(background))

    def __bool__(self) -> bool:
        return bool(self.vessel.size or self.background.size)

    def then(self, later: "Corrections") -> "Corrections":
        """Both together; the later decision wins."""
        decided = np.concatenate([later.vessel, later.background])

        def merged(old: Array, new: Array) -> Array:
            return np.concatenate([old[~np.isin(old, decided, kind="table")], new])

        return Corrections(
            merged(self.vessel, later.vessel), merged(self.background, later.background)
        )

    def applied_to(self, mask: Mask) -> Mask:
        """A corrected copy of ``mask``."""
        corrected = mask.copy()
        corrected.put(self.vessel, True)
        corrected.put(self.background, False)
        return corrected
