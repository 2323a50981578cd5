"""A paragraph for a paper's methods, filled in from what a folder's rows say was done."""

from collections import Counter
from collections.abc import Iterator, Mapping

from napari_vesselcrf.case.record import IMPORTED
from napari_vesselcrf.export.tally import Tally

_SEGMENTED_BY = {
    "network": "by a U-Net and a fully connected conditional random field",
    "paper": "by a fully connected conditional random field over line, Gabor and morphological "
    "features (Orlando et al. 2017)",
}
_DISC = {
    "proposed": "located automatically",
    "accepted": "located automatically and confirmed by a grader",
    "drawn": "drawn by a grader",
    "given": "given a known diameter",
    "estimated": "not in view",
}
_SCALE = {"given": "a known scale", "DICOM pixel spacing": "the DICOM pixel spacing"}
_CALIBRE = (
    "Calibre was the full width at half depth of each vessel's green cross-profile, corrected "
    "for the photograph's blur and the central reflex."
)
_STANDARD = (
    "The central retinal artery and vein equivalents (CRAE, CRVE) and their ratio (AVR) came "
    "from up to six of the widest arteries and veins 0.5 to 1 disc diameters from the disc "
    "margin, by the formulas of Knudtson et al. (2003), and could be given for {}."
)
_TEMPORAL = (
    "Temporal equivalents, from the widest vessels in the half of the zone 0.5 to 1 disc "
    "diameters from the disc margin that faces the fovea, could be given for {}; they are not "
    "comparable with the standard ones."
)


def methods_text(tally: Tally, masked: Mapping[str, int]) -> str:
    """``masked`` counts the masked readings, as ``intra`` and ``inter`` grader."""
    sentences = [*_analysis(tally), *_grading(tally, masked), *_exclusions(tally)]
    paragraphs = [" ".join(sentences), *_cautions(tally)]
    return "\n\n".join(paragraphs) + "\n"


def _analysis(tally: Tally) -> Iterator[str]:
    kinds = tally.kinds
    versions = " and ".join(sorted(name or "0.1" for name in kinds["software"]))
    software = f"napari-vesselcrf {versions}".strip()
    total = _many(tally.total, "file" if tally.counts["failed"] else "fundus photograph")
    measured = _were(tally.counts["ok"])
    yield f"Of {total}, {measured} measured with {software}."
    if not tally.counts["ok"]:
        return
    yield f"Vessels were segmented {_shares({_model(m): n for m, n in kinds['model'].items()})}."
    if others := sorted(filter(None, kinds["other_models"])):
        yield (
            "They were classed as arteries or veins by a neural network, whose evidence was "
            f"shared along each vessel tree (further models: {' or '.join(others)})."
        )
    discs = {_DISC.get(source, source): n for source, n in kinds["disc_source"].items()}
    yield f"The optic disc was {_shares(discs)}."
    yield _CALIBRE
    for column, sentence in (("avr", _STANDARD), ("avr_temporal", _TEMPORAL)):
        if count := len(tally.values[column]):
            yield sentence.format(_many(count, "photograph"))
    scales: Counter[str] = Counter()
    for source, count in kinds["scale_source"].items():
        if source:
            scales[_SCALE.get(source, f"an {source.partition(' (')[0]}")] += count
    if scales:
        yield f"Pixels were converted to microns with {_shares(scales)}."


def _model(identity: str) -> str:
    if identity == IMPORTED:
        return "elsewhere and imported"
    method = _SEGMENTED_BY.get(identity.rpartition(" ")[0], "by a model trained for the study")
    return f"{method} (model {identity})"


def _grading(tally: Tally, masked: Mapping[str, int]) -> Iterator[str]:
    counts = tally.counts
    if counts["graded"]:
        who = "Graders" if "" in tally.graders else _many(len(tally.graders), "grader")
        unchecked = counts["ok"] - counts["graded"]
        yield (
            f"{who} checked {counts['graded']} of the measured photographs and corrected "
            f"{counts['corrected']}"
            + f"; {_were(unchecked)} left unchecked" * bool(unchecked)
            + "."
        )
    elif counts["ok"]:
        yield "The results are automatic, with no correction by a grader."
    if total := sum(masked.values()):
        again = masked.get("intra", 0)
        yield (
            f"{_were(total, 'further reading')} made masked to all others"
            + f", {again} of them by a grader who had read the photograph before" * bool(again)
            + "."
        )
    if counts["settled"]:
        settled = _many(counts["settled"], "photograph")
        yield f"Differences between readings were settled for {settled}."


def _exclusions(tally: Tally) -> Iterator[str]:
    counts = tally.counts
    if counts["ungradable"]:
        reasons = "; ".join(f"{reason}, {n}" for reason, n in sorted(tally.reasons.items()))
        judges = {
            "by a grader": counts["rejected"],
            "by the software": counts["ungradable"] - counts["rejected"],
        }
        by_whom = _shares({judge: count for judge, count in judges.items() if count})
        ungradable = _were(counts["ungradable"], "photograph")
        yield f"{ungradable} judged ungradable {by_whom} ({reasons})."
    else:
        yield "None was ungradable."
    if counts["failed"]:
        yield f"{_were(counts['failed'], 'file')} unreadable, or not a plain fundus photograph."


def _cautions(tally: Tally) -> Iterator[str]:
    for key, state in (("pending", "not segmented yet"), ("flagged", "still flagged")):
        if count := tally.counts[key]:
            yield f"[Before you publish: {state}, {_many(count, 'photograph')}.]"
    if len(tally.kinds["software"]) > 1:
        yield "[Before you publish: run the folder again, so that one version measures every row.]"


def _shares(counts: Mapping[str, int]) -> str:
    """The one way that something was done, or each way with its count."""
    if len(counts) == 1:
        return next(iter(counts))
    *most, last = (f"{way} in {n}" for way, n in sorted(counts.items(), key=lambda c: -c[1]))
    return f"{', '.join(most)} and {last}"


def _many(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _were(count: int, noun: str = "") -> str:
    return f"{_many(count, noun) if noun else count} {'was' if count == 1 else 'were'}"
