"""The accuracy figures that `vesselcrf evaluate` does not give.

python benchmarks/accuracy.py DATA/index.csv [field|disc|scale|reflex|classes|stability|phantoms]
"""

import math
import sys
from pathlib import Path

import cv2
import numpy as np
from napari_vesselcrf.morphometry.zones import ZONE_B, in_zone

import napari_vesselcrf as vc
from napari_vesselcrf.anatomy.disc import find_disc
from napari_vesselcrf.anatomy.fov import find_fov
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.core.metrics import f1_score
from napari_vesselcrf.morphometry.classes import ArteryMap, class_labels
from napari_vesselcrf.morphometry.equivalents import knudtson
from napari_vesselcrf.training.examples import Example
from napari_vesselcrf.training.lists import list_examples

sys.path.append(str(Path(__file__).parents[1] / "tests"))


def rows(name: str) -> list[Example]:
    return list_examples(Path(sys.argv[1]), split="test", sets=[name])


def field() -> None:
    for name in ("HRF", "DRIVE"):
        pairs = ((find_fov(image), truth) for image, truth, _ in map(Example.read, rows(name)))
        overlaps = [(found & truth).sum() / (found | truth).sum() for found, truth in pairs]
        print(f"{name} field IoU: mean {np.mean(overlaps):.4f}, worst {min(overlaps):.4f}")


def disc() -> None:
    errors = []
    for example in rows("HRF"):
        image = vc.read_photograph(example.image)
        found, _ = find_disc(image, find_fov(image))
        offset = math.dist(found.centre, (example.disc_y, example.disc_x))
        errors.append(
            np.array([offset, found.diameter - example.disc_diameter]) / example.disc_diameter
        )
    centre, diameter = np.median(np.abs(errors), axis=0)
    print(f"HRF disc, median error: centre {centre:.3f} DD, diameter {diameter:.1%}")


def scale() -> None:
    scores = []
    for example in rows("HRF"):
        image, fov, truth = example.read()
        masks = (vc.segment(image, disc_diameter=f * example.disc_diameter) for f in (0.8, 1, 1.2))
        scores.append([f1_score(mask.vessels & fov, truth & fov) for mask in masks])
    print("HRF F1 with the disc line 20% short, right, 20% long:", np.mean(scores, axis=0).round(4))


def reflex() -> None:
    counts, changes = np.zeros(6), []
    for example in rows("HRF"):
        image, fov, truth = example.read()
        (path,) = (example.image.parents[1] / "published_masks").glob(f"{example.image.stem}*")
        before, streaks = vc.read_mask(path), vc.read_mask(example.reflex) & fov
        failures = vc.find_reflex_failures(image, before, example.disc_diameter)
        after = vc.repair_reflex_failures(before, failures)
        added = after & ~before
        parts = (streaks, streaks & ~before, streaks & ~after, added, added & truth)
        counts += [*map(np.count_nonzero, parts), len(failures)]
        changes.append(f1_score(after & fov, truth & fov) - f1_score(before & fov, truth & fov))
    print(
        f"Repair all: reflex miss {counts[1] / counts[0]:.1%} to {counts[2] / counts[0]:.1%}, "
        f"{counts[4] / counts[3]:.1%} of added pixels are vessel, F1 {np.mean(changes):+.4f} and "
        f"falls on {sum(change < 0 for change in changes)} (worst {min(changes):+.5f}), "
        f"{counts[5] / len(changes):.0f} failures each"
    )


def classes() -> None:
    for name in ("HRF", "DRIVE"):
        everywhere, used, f1s, differences = [], [], [], []
        for example in rows(name):
            case, (arteries, veins) = vc.analyse(example.image), example.read_classes()
            measures, truth = vc.measure(case), arteries.astype(np.int8) - veins
            for index, segment in enumerate(measures.graph.segments):
                labels = truth[
                    tuple(
                        np.clip(
                            segment.points.round().astype(int), 0, np.subtract(truth.shape, 1)
                        ).T
                    )
                ]
                right = (labels > 0) == (measures.classes[index] == "artery")
                everywhere += right[labels != 0].tolist()
                if index in measures.summary.used_segments:
                    inside = in_zone(segment.points, case.record.measurements.disc, ZONE_B)
                    used += right[(labels != 0) & inside].tolist()
            found = class_labels(measures.graph, measures.classes, measures.vessels)
            decided = arteries | veins | ~vc.read_mask(example.artery_vein)  # not crossings
            f1s += [f1_score((found == n) & decided, t) for n, t in ((1, arteries), (2, veins))]
            published = ArteryMap.of(
                Frame.of(truth.shape, np.s_[0 : truth.shape[0], 0 : truth.shape[1]], 1), 9.0 * truth
            )
            theirs = vc.measure(case.with_mask(case.segmented, published), measures)
            if all(pair := [m.summary.values["avr"] for m in (measures, theirs)]):
                differences.append(abs(pair[0] - pair[1]))
        print(
            f"{name} artery/vein: centrelines {np.mean(everywhere):.1%}, zone B vessels used "
            f"{np.mean(used):.1%}, F1 {np.mean(f1s):.3f}, mean |AVR difference| "
            f"{np.mean(differences):.3f} on {len(differences)} of {len(f1s) // 2}"
        )


def stability() -> None:
    changes = {
        "flip": lambda image: image[:, ::-1],
        "rotation by 90°": np.rot90,
        "rotation by 20°": lambda image: turned(image, 20),
        "halving": lambda image: cv2.resize(
            image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA
        ),
    }

    def avr(image: np.ndarray) -> float:
        return vc.measure(vc.analyse(image)).summary.values["avr"] or np.nan

    images = (vc.read_photograph(example.image) for example in rows("HRF"))
    values = np.array(
        [[avr(image), *(avr(change(image)) for change in changes.values())] for image in images]
    )
    medians = np.nanmedian(np.abs(values[:, 1:] / values[:, :1] - 1), axis=0)
    print(
        "HRF AVR, median change:",
        ", ".join(f"{n} {m:.1%}" for n, m in zip(changes, medians, strict=True)),
    )


def turned(image: np.ndarray, degrees: float) -> np.ndarray:
    padded = np.pad(image, [(len(image) // 4,) * 2, (0, 0), (0, 0)])
    size = padded.shape[1::-1]
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1)
    return cv2.warpAffine(padded, turn, size, flags=cv2.INTER_CUBIC)


def phantoms() -> None:
    from phantoms import sine_vessel, spokes, straight_vessel

    rng = np.random.default_rng(7)
    for strength in (0, 0.6):
        errors = []
        for seed, width in enumerate(rng.uniform(6, 30, 200)):
            blur = rng.uniform(0.7, 1.5)
            phantom = straight_vessel(width, rng.uniform(0, 180), strength, blur, 3, seed)
            errors.append(abs(vc.measure_calibre(*phantom).width / width - 1))
        print(
            f"Calibre, reflex {strength}: median {np.median(errors):.1%}, worst {max(errors):.1%}"
        )
    equivalents, arcs = [], []
    for degrees in rng.uniform(0, 180, 12):
        widths = {"artery": rng.uniform(7, 14, 6), "vein": rng.uniform(9, 19, 6)}
        values = vc.measure(spokes(*widths.values(), degrees)).summary.values
        for kind, column in (("artery", "crae_px"), ("vein", "crve_px")):
            equivalents.append(abs(values[column] / knudtson(widths[kind], kind) - 1))
        case, truth = sine_vessel(rng.uniform(0, 25), 600 / rng.integers(2, 6), degrees)
        arcs.append(abs(vc.measure(case).summary.values["arc_over_chord"] / truth - 1))
    print(f"Worst CRAE or CRVE {max(equivalents):.2%}; worst arc over chord {max(arcs):.2%}")


if __name__ == "__main__":
    for part in (field, disc, scale, reflex, classes, stability, phantoms):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part()
