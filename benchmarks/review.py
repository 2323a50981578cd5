"""Does Review take a grader straight to what is wrong?

python benchmarks/review.py DATA [PART...] [--train]

The parts are grader, reflex and strokes; the default is all. The grader is a script that answers
from the published labels.
"""

from collections import Counter
from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from sets import chosen, rows

import napari_vesselcrf as vc
from napari_vesselcrf.case.analysis import unary_of
from napari_vesselcrf.case.decisions import decided, open_doubts
from napari_vesselcrf.case.measures import Measures
from napari_vesselcrf.core.arrays import dilate
from napari_vesselcrf.core.metrics import f1_score
from napari_vesselcrf.model.file import load_models
from napari_vesselcrf.morphometry.classes import ClassEdit
from napari_vesselcrf.review.checklist import Checklist
from napari_vesselcrf.review.doubts import Doubt, headline
from napari_vesselcrf.review.strokes import stroke_corrections
from napari_vesselcrf.training.examples import Example

DECISIONS = 3


def at(mask: np.ndarray, points: np.ndarray) -> np.ndarray:
    return mask[tuple(points.round().astype(int).clip(0, np.subtract(mask.shape, 1)).T)]


class Grader:
    def __init__(self, example: Example) -> None:
        self.arteries, self.veins = example.read_classes()
        self.vessels = dilate(example.read()[2], 1)

    def kind(self, points: np.ndarray) -> str | None:
        """None where too little is labelled."""
        artery, vein = (at(mask, points).mean() for mask in (self.arteries, self.veins))
        return None if artery + vein < 0.25 else "artery" if artery > vein else "vein"

    def published(self, measures: Measures) -> Measures:
        """The same segments, each with its published class."""
        edits = [
            ClassEdit(point=points[len(points) // 2].tolist(), kind=kind, scope="segment")
            for points in (segment.points for segment in measures.graph.segments)
            if (kind := self.kind(points))
        ]
        return vc.measure(measures.case.edited(class_edits=edits), measures)

    def wants(self, doubt: Doubt) -> bool:
        if doubt.topic == "class":
            return self.kind(doubt.outline) == doubt.remedy.kind
        if doubt.topic == "gap":
            return at(self.vessels, np.linspace(*doubt.outline[1:3], 9)).mean() > 0.5
        return False  # the labels say nothing of sites or discs


def graded(grader: Grader, measures: Measures) -> Counter:
    """Follow the list as the panel does."""
    if not (start := headline(measures.retina)):
        return Counter(unmeasurable=1)
    truth = headline(grader.published(measures).retina).ratio
    diameter, doubts = measures.retina.disc_diameter, open_doubts(measures)
    used = [trunk for kind in ("artery", "vein") for trunk in start.used(kind)[0]]
    wrong = [trunk for trunk in used if grader.kind(trunk.points) not in (None, trunk.kind)]
    trees, listed = measures.retina.trees, set()
    for doubt in doubts[:DECISIONS]:
        if doubt.topic == "class":  # with the vessels that its remedy puts right
            after = trees.after(doubt.remedy).classes
            listed |= {t for t in wrong if after[trees.vessels[t.vessel].segments[0]] != t.kind}
            listed |= {t for t in wrong if t.points is doubt.outline}
    counts = Counter(photographs=1, wrong=len(wrong), listed=len(listed))
    counts["right before"] = abs(start.ratio - truth) <= 0.01
    if counts["right before"] and not wrong:
        counts["doubts when clean", len(doubts)] = 1
    checklist, row = Checklist().updated(doubts, diameter), None
    for _ in range(DECISIONS):
        if (row := checklist.next_open(row)) is None:
            break
        doubt = checklist.items[row].doubt
        measures = vc.measure(decided(measures.case, doubt, remedied=grader.wants(doubt)), measures)
        checklist = checklist.updated(open_doubts(measures), diameter)
    counts["right after"] = abs(headline(measures.retina).ratio - truth) <= 0.01
    return counts


def report(name: str, counts: Counter) -> None:
    clean = [key[1] for key in counts.elements() if key[0] == "doubts when clean"]
    print(
        f"{name}: {counts['listed']} of {counts['wrong']} wrongly classed AVR vessels among the "
        f"first {DECISIONS} doubts; AVR within 0.01 for {counts['right before']} of "
        f"{counts['photographs']}, and {counts['right after']} after {DECISIONS} decisions; "
        f"median {np.median(clean):g} and mean {np.mean(clean):.1f} doubts on {len(clean)} clean"
    )


def grader() -> None:
    total = Counter()
    for name in ("HRF", "DRIVE"):
        counts = Counter()
        for example in rows(name):
            counts.update(graded(Grader(example), vc.measure(vc.analyse(example.image))))
        report(name, counts)
        total.update(counts)
    report("Both", total)


def in_one_vessel(failure, vessels: np.ndarray, arteries: np.ndarray, veins: np.ndarray) -> bool:
    """From flank to flank there is one labelled run, of one class, and the centre is in it."""
    start, end = np.array(failure.across)
    reach = (end - start) / np.linalg.norm(end - start) * failure.width / 4
    section = np.linspace(failure.centre - reach, failure.centre + reach, 15)
    any_kind, artery, vein = (at(mask, section) for mask in (vessels, arteries, veins))
    labelled = any_kind | artery | vein
    return labelled[7] and ndimage.label(labelled)[1] == 1 and not (artery.any() and vein.any())


def strokes() -> None:
    """Stroke the first third of each labelled stretch that the mask lacks, a little off it."""
    rng, counts = np.random.default_rng(0), {"alone": Counter(), "with the unary": Counter()}
    for example in rows("HRF")[::3]:
        case, truth = vc.analyse(example.image), example.read()[2]
        belief, mask = unary_of(case, load_models()), case.vessels
        diameter, near = case.record.measurements.disc_diameter, dilate(truth, 3)
        missed = vc.measure(replace(case, segmented=truth & ~dilate(mask, 6))).graph.segments
        for points in (s.points for s in missed if s.length > 0.35 * diameter):
            third = len(points) // 3
            stroke = points[:third] + rng.normal(0, 0.008 * diameter, 2)
            for name, given in zip(counts, (None, belief), strict=True):
                traced = (case.photograph.pixels, case.fov, mask, diameter)
                added = stroke_corrections(*traced, stroke, is_vessel=True, belief=given).vessel
                found = (np.transpose(np.divmod(added, mask.shape[1])), points[third:])
                reached = KDTree(found[0]).query(found[1])[0] < 3 if len(added) else [False]
                counts[name].update(
                    strokes=1, rest=np.mean(reached), added=len(added), right=near.take(added).sum()
                )
    for name, count in counts.items():
        print(
            f"{count['strokes']} strokes {name}: {count['rest'] / count['strokes']:.0%} of the "
            f"rest is picked up; {count['right'] / count['added']:.0%} of pixels are within 3 px"
        )


def reflex() -> None:
    """On the published masks; train rows have none, so they use the ``paper`` model's."""
    counts, changes = Counter(), []
    for example in rows("HRF"):
        (image, fov, truth), diameter = example.read(), example.disc_diameter
        published = (example.image.parents[1] / "published_masks").glob(f"{example.image.stem}*")
        if path := next(published, None):
            before = vc.read_mask(path)
        else:
            before = vc.segment(image, model="paper", disc_diameter=diameter).vessels
        failures = vc.find_reflex_failures(image, before, diameter)
        after, streaks = vc.repair_reflex_failures(before, failures), vc.read_mask(example.reflex)
        labels, streaks = (truth, *example.read_classes()), streaks & fov
        counts.update(
            listed=len(failures),
            within=sum(in_one_vessel(failure, *labels) for failure in failures),
            streaks=streaks.sum(),
            before=(streaks & ~before).sum(),
            after=(streaks & ~after).sum(),
            added=(after & ~before).sum(),
            right=(after & ~before & truth).sum(),
        )
        changes.append(f1_score(after & fov, truth & fov) - f1_score(before & fov, truth & fov))
    print(
        f"Reflex failures: {counts['listed'] / len(changes):.0f} for each photograph, "
        f"{counts['within'] / counts['listed']:.1%} within one labelled vessel. Repair all: miss "
        f"{counts['before'] / counts['streaks']:.1%} to {counts['after'] / counts['streaks']:.1%}, "
        f"{counts['right'] / counts['added']:.1%} of added pixels are vessel, F1 "
        f"{np.mean(changes):+.4f} and falls on {sum(change < 0 for change in changes)}"
    )


if __name__ == "__main__":
    for part in chosen(grader, reflex, strokes):
        part()
