"""How a doubt is put to a person."""

import math
from dataclasses import replace
from typing import NamedTuple

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.morphometry.classes import ClassEdit
from napari_vesselcrf.morphometry.retina import STANDARD_COUNT, Retina
from napari_vesselcrf.morphometry.trunks import SiteEdit
from napari_vesselcrf.review.doubts import OTHER, Doubt, headline
from napari_vesselcrf.review.gaps import Gap
from napari_vesselcrf.review.reflex import ReflexFailure

WITH_ARTICLE = {"artery": "an artery", "vein": "a vein"}


class Prompt(NamedTuple):
    """All are plain text."""

    title: str
    effect: str  # of the remedy, in a few words
    question: str
    keep: str  # the answer that changes nothing
    remedy: str  # the other one


def prompt_for(doubt: Doubt, retina: Retina) -> Prompt:
    """A figure that it promises is the one that the remedy gives."""
    disc, density = retina.marked_disc, f"Density {doubt.shift:+.2%}"
    where = f" at {disc.bearing(doubt.point)}" if disc else ""
    match remedy := doubt.remedy:
        case ClassEdit(kind="artery" | "vein" as other):
            name, ratio = _ratio(replace(retina, trees=retina.trees.after(remedy)))
            kind = OTHER[other]
            question = (
                f"Is this {WITH_ARTICLE[kind]}? If it is {WITH_ARTICLE[other]}, {name} becomes "
                f"{ratio}. Veins are darker, and no vessel crosses its own kind. Hold H to look."
            )
            answers = f"It is {WITH_ARTICLE[kind]}", f"Make it {WITH_ARTICLE[other]}"
            return Prompt(f"{kind.capitalize()}{where}", f"{name} {ratio}", question, *answers)
        case SiteEdit():
            name, ratio = _ratio(replace(retina, site_edits=(*retina.site_edits, remedy)))
            question = (
                "This wide vessel has no clean profile in zone B, so it is left out. If it is "
                f"measured further along, {name} becomes {ratio}."
            )
            answers = "Leave it out", "Measure further along"
            return Prompt(f"Unmeasured{where}", f"{name} {ratio}", question, *answers)
        case ClassEdit():
            question = (
                "This has no clean profile anywhere, so it is left out and widens the error bar. "
                "Is it a vessel?"
            )
            return Prompt(f"Unmeasured{where}", "Error bar", question, "It is", "Exclude it")
        case Gap():
            question = "Does one vessel run on through this gap?"
            return Prompt(f"Gap{where}", density, question, "Leave it", "Join")
        case ReflexFailure():
            question = "The mask misses a central reflex here. Magenta is what Repair adds."
            return Prompt(f"Reflex{where}", density, question, "Leave it", "Repair")
        case Disc() if disc is None:
            question = "Is this the optic disc? Without one there is no AVR."
            return Prompt("Optic disc", "Every zone", question, "It is not", "Use this disc")
        case _:
            question = "Does the ring follow the optic disc? It sets the zones and the microns."
            return Prompt("Optic disc", "Every zone", question, "It does", "Draw it again")


def _ratio(retina: Retina) -> tuple[str, str]:
    candidates = headline(retina)
    if candidates is None or math.isnan(candidates.ratio):
        return "AVR", "unmeasurable"
    return (
        "AVR" if candidates.count == STANDARD_COUNT else "temporal AVR",
        f"{candidates.ratio:.2f}",
    )
