"""How a doubt is put to a person."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.morphometry.classes import ClassEdit
from napari_vesselcrf.morphometry.figures import ratio
from napari_vesselcrf.morphometry.regions import TEMPORAL_ZONE_B, ZONE_B
from napari_vesselcrf.morphometry.retina import NotMeasured, Retina
from napari_vesselcrf.morphometry.trunks import SiteEdit
from napari_vesselcrf.review.doubts import OTHER, Doubt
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
            changed = replace(retina, trees=retina.trees.after(remedy))
            effect, outcome = _promise(doubt, retina, changed)
            kind = OTHER[other]
            question = (
                f"Is this {WITH_ARTICLE[kind]}? If it is {WITH_ARTICLE[other]}, {outcome}. "
                "Veins are darker, and no vessel crosses its own kind. Hold H to look."
            )
            answers = f"It is {WITH_ARTICLE[kind]}", f"Make it {WITH_ARTICLE[other]}"
            return Prompt(f"{kind.capitalize()}{where}", effect, question, *answers)
        case SiteEdit():
            changed = replace(retina, site_edits=(*retina.site_edits, remedy))
            effect, outcome = _promise(doubt, retina, changed)
            question = (
                "This wide vessel has no clean profile in zone B, so it is left out. If it is "
                f"measured further along, {outcome}."
            )
            answers = "Leave it out", "Measure further along"
            return Prompt(f"Unmeasured{where}", effect, question, *answers)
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


def _promise(doubt: Doubt, before: Retina, after: Retina) -> tuple[str, str]:
    """What becomes of the AVR that is on show, in a few words and as a clause."""
    shown, figures = _given(before), _given(after)
    # A nasal vessel leaves the temporal AVR alone; it is in doubt for the standard one's sake.
    if "AVR" not in shown and ("AVR" in figures or shown == figures):
        shown, figures = {}, {name: figures[name] for name in figures.keys() & {"AVR"}}
    if (name := next(iter(shown or figures), None)) is None:
        moves = f"moves {doubt.shift:.1%}" if doubt.shift < 1 else "changes"
        return f"Withheld AVR {moves}", f"the withheld AVR {moves}, but still cannot be given"
    if name not in figures:
        return f"No {name}", f"{name} can no longer be given"
    return f"{name} {figures[name]:.2f}", f"{name} becomes {figures[name]:.2f}"


def _given(retina: Retina) -> dict[str, float]:
    """The standard AVR and then the temporal one, each if it is not withheld."""
    figures = {}
    for name, region in (("AVR", ZONE_B), ("temporal AVR", TEMPORAL_ZONE_B)):
        with suppress(NotMeasured):
            figures[name] = ratio(retina, region).value
    return figures
