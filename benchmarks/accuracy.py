"""The accuracy figures that `vesselcrf evaluate` does not give.

python benchmarks/accuracy.py DATA [PART...] [--train] [--classes FILE]

The parts are field, disc, fovea, scale, degraded, classes, gradability, clinic and
tortuosity; the default is all. --classes scores another class network.
"""

import math
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from sets import chosen, rows
from sklearn.metrics import roc_auc_score

import napari_vesselcrf as vc
from napari_vesselcrf.anatomy.fov import find_fov
from napari_vesselcrf.anatomy.landmarks import Landmarks, find_landmarks
from napari_vesselcrf.core.metrics import f1_score
from napari_vesselcrf.model.file import load_models, read_network
from napari_vesselcrf.model.networks import ClassNetwork
from napari_vesselcrf.morphometry.painting import CLASS_LABELS, class_labels
from napari_vesselcrf.training.examples import Example


def landmarks(image: np.ndarray) -> Landmarks:
    return find_landmarks(image, find_fov(image), load_models().anatomy)


def field() -> None:
    for name in ("HRF", "DRIVE"):
        pairs = ((find_fov(image), truth) for image, truth, _ in map(Example.read, rows(name)))
        overlaps = [(found & truth).sum() / (found | truth).sum() for found, truth in pairs]
        print(f"{name} field IoU: mean {np.mean(overlaps):.4f}, worst {min(overlaps):.4f}")


def disc() -> None:
    for name in ("HRF", "PALM"):
        errors, examples = [], rows(name)
        for example in examples:
            if found := landmarks(vc.read_photograph(example.image)).sure_disc:
                offset = math.dist(found.centre, (example.disc_y, example.disc_x))
                errors.append(
                    np.abs([offset, found.diameter - example.disc_diameter]) / example.disc_diameter
                )
        (centre, diameter), wrong = (
            np.median(errors, axis=0),
            (np.array(errors) > (0.25, 0.3)).any(axis=1),
        )
        print(
            f"{name} disc: found in {len(errors)} of {len(examples)}, {wrong.sum()} off by over "
            f"0.25 DD or 30%; median error {centre:.3f} DD and {diameter:.1%}"
        )


def fovea() -> None:
    rng, errors = np.random.default_rng(0), []
    for example in rows("GAMMA"):
        image, truth = (
            vc.read_photograph(example.image),
            np.array([example.fovea_y, example.fovea_x]),
        )
        whole = landmarks(image)
        # A crop that leaves the fovea 0.7 to 1.2 DD from two of its sides.
        reach, corner = rng.uniform(0.7, 1.2, 2) * whole.disc.diameter, np.zeros(2, int)
        window = [slice(None), slice(None)]
        for axis, towards in enumerate((rng.choice([-1, 1]), whole.disc.centre[1] - truth[1])):
            corner[axis] = truth[axis] - reach[axis] if towards > 0 else 0
            window[axis] = slice(
                corner[axis], None if towards > 0 else int(truth[axis] + reach[axis])
            )
        cropped = landmarks(np.ascontiguousarray(image[tuple(window)]))
        pairs = ((whole.fovea, truth), (cropped.fovea, truth - corner))
        errors.append([math.dist(a, b) / whole.disc.diameter if a else np.inf for a, b in pairs])
    print(
        "GAMMA fovea, whole and cropped off centre: median error in DD",
        *np.median(errors, axis=0).round(3),
        f"; not found in {np.isinf(errors).sum(axis=0)} of {len(errors)}",
    )


def degraded() -> None:
    rng, figures = np.random.default_rng(0), []
    for example in rows("HRF"):
        image, fov, truth = example.read()
        veiled = (0.55 * image + 0.45 * image[fov].mean(axis=0) * fov[..., None]) / 3
        noisy = (veiled + 2 * rng.standard_normal(image.shape, np.float32)).round().clip(0, 255)
        stored = cv2.imencode(
            ".jpg", noisy.astype(np.uint8)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 75]
        )[1]
        blurred = cv2.GaussianBlur(image, (0, 0), 0.008 * example.disc_diameter)
        pictures = (image, cv2.imdecode(stored, cv2.IMREAD_COLOR_RGB), blurred)
        clean, poor, soft = (vc.segment(picture).vessels & fov for picture in pictures)
        figures.append(
            [
                f1_score(clean, truth & fov) - f1_score(poor, truth & fov),
                soft.sum() / clean.sum() - 1,
            ]
        )
    lost, gained = np.mean(figures, axis=0)
    print(f"HRF: F1 lost when degraded {lost:.3f}; area gained under blur {gained:+.1%}")


def scale() -> None:
    scores = []
    for example in rows("HRF"):
        image, fov, truth = example.read()
        masks = (vc.segment(image, disc_diameter=f * example.disc_diameter) for f in (0.8, 1, 1.2))
        scores.append([f1_score(mask.vessels & fov, truth & fov) for mask in masks])
    print("HRF F1 with the disc line 20% short, right, 20% long:", np.mean(scores, axis=0).round(4))


def classes() -> None:
    models = load_models()
    if "--classes" in sys.argv:
        path = Path(sys.argv[sys.argv.index("--classes") + 1])
        models = replace(models, classes=read_network(path, ClassNetwork))
    for name in ("HRF", "DRIVE"):
        right, claimed, f1s = [], [], []
        for example in rows(name):
            retina = vc.measure(vc.analyse(example.image, model=models)).retina
            arteries, veins = example.read_classes()
            for vessel in retina.trees.vessels:
                at = tuple(vessel.points.round().astype(int).clip(0, np.subtract(veins.shape, 1)).T)
                own = (arteries if vessel.kind == "artery" else veins)[at][arteries[at] | veins[at]]
                right += own.tolist()
                claimed += [vessel.probability] * len(own)
            found, decided = (
                class_labels(retina),
                arteries | veins | ~vc.read_mask(example.artery_vein),
            )
            for kind, truth in (("artery", arteries), ("vein", veins)):
                f1s.append(f1_score((found & CLASS_LABELS[kind] > 0) & decided, truth))
        print(f"{name} classes: {np.mean(right):.1%} of centrelines right, F1 {np.mean(f1s):.3f}")
        bins = np.digitize(claimed, (0.7, 0.9, 0.97))
        for among in (bins == index for index in np.unique(bins)):
            said, was = np.mean(claimed, where=among), np.mean(right, where=among)
            print(f"  {among.mean():.0%} of them claim {said:.1%}, and {was:.1%} are right")


def gradability() -> None:
    verdicts, refused = [], 0
    for example in rows("DeepDRiD"):
        try:
            verdicts.append(
                (example.good, vc.segment(vc.read_photograph(example.image)).gradability)
            )
        except vc.VesselError:
            refused += 1
    print(
        f"DeepDRiD gradability: AUC {roc_auc_score(*np.array(verdicts).T):.3f}; {refused} refused"
    )


def clinic() -> None:
    counts = Counter()
    for example in rows("MEX", "test"):
        try:
            case = vc.analyse(example.image)
        except vc.VesselError:
            counts["failed"] += 1
            continue
        counts["ungradable" if case.ungradable else "ok"] += 1
        counts[{example.eye: "eye right", None: "eye not told"}.get(case.eye, "eye wrong")] += 1
    print("MEX:", dict(counts))


def tortuosity() -> None:
    from phantoms import sine_vessel

    rng, errors = np.random.default_rng(7), []
    for degrees in rng.uniform(0, 180, 12):
        case, truth = sine_vessel(rng.uniform(0, 25), 600 / rng.integers(2, 6), degrees)
        errors.append(abs(vc.measure(case).summary.values["arc_over_chord"] / truth - 1))
    print(f"Phantoms: worst arc over chord {max(errors):.2%}")


if __name__ == "__main__":
    for part in chosen(
        field, disc, fovea, scale, degraded, classes, gradability, clinic, tortuosity
    ):
        part()
