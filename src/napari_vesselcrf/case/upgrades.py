"""From each released version of the case file to the next. A step never changes once released."""

from functools import partial

import cv2
import numpy as np

from napari_vesselcrf.case.pictures import decode, decode_mask, encode
from napari_vesselcrf.io.versions import Fields, Upgrades


def upgrades(pictures: dict[str, bytes]) -> Upgrades:
    """The steps for one file. They may read its ``pictures``, and add to them."""
    return {1: partial(_to_version_2, pictures)}


def _to_version_2(pictures: dict[str, bytes], old: Fields) -> Fields:
    """Class edits gain a scope, the eye becomes a direction, and the mask gains its provenance."""
    record, masks = old["record"], list(old["masks"])
    for edit in record.get("class_edits", ()):
        edit["scope"] = "segment"
    record["measurements"]["side"] = {"left": (0, 1), "right": (0, -1)}.get(
        old["summary"].get("eye")
    )
    if old["artery_window"] and "segmented" in masks:
        record["made_from"] = _provenance_in_version_1(pictures, old)
        if record.get("fov_edited") and (searched := _searched_in_version_1(pictures, old)):
            pictures["searched.png"] = searched
            masks.append("searched")
    return old | {"masks": masks}


def _provenance_in_version_1(pictures: dict[str, bytes], old: Fields) -> Fields:
    """Classes were always stored at 176 pixels to the disc, which gives away the disc used."""
    record, (top, bottom, _, _) = old["record"], old["artery_window"]
    diameter, rows = record["measurements"]["disc_diameter"], len(decode(pictures["arteries.png"]))
    unchanged = abs((bottom - top) * 176 / diameter - rows) <= 1
    by_hand = record.get("overrides") and record.get("parameters")
    return {
        "models": {"vessels": record.get("model", "")},
        "disc_diameter": diameter if unchanged else (bottom - top) * 176 / rows,
        "calibre": record["measurements"]["calibre"] if by_hand else None,
        "overrides": record["parameters"] if by_hand else None,
    }


def _searched_in_version_1(pictures: dict[str, bytes], old: Fields) -> bytes | None:
    """If an edited field reaches well beyond all the vessels, it grew after they were found."""
    fov, segmented = (decode_mask(pictures[f"{n}.png"], old["shape"]) for n in ("fov", "segmented"))
    if (found := cv2.findNonZero(segmented.view(np.uint8))) is None:
        return None
    hull, near = cv2.convexHull(found), np.zeros(fov.shape, np.uint8)
    cv2.fillConvexPoly(near, hull, 1)
    cv2.polylines(
        near, [hull], True, 1, min(500, round(old["record"]["measurements"]["disc_diameter"]))
    )
    top, bottom, left, right = old["artery_window"]
    searched = np.zeros_like(fov)
    searched[top:bottom, left:right] = near[top:bottom, left:right]
    return encode(searched & fov) if (fov > searched).sum() > 0.02 * fov.sum() else None
