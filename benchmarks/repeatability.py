"""Do CRAE, CRVE and AVR describe the eye, and not the photograph?

python benchmarks/repeatability.py DATA [PART...] [--train]

The parts are repeats, views, changes, widest and phantoms; the default is all. They use the test
rows, or with --train the rows that one may tune on. RIDB has only train rows, and no network has
seen them.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
from scipy.spatial import KDTree
from sets import chosen, rows

import napari_vesselcrf as vc
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.morphometry.artery_map import ArteryMap
from napari_vesselcrf.morphometry.equivalents import knudtson
from napari_vesselcrf.morphometry.retina import NotMeasured
from napari_vesselcrf.training.examples import Example

STANDARD = ("crae_px", "crve_px", "avr")
BLUR = 0.008  # DD
Values = defaultdict[str, float]  # NaN where a figure is not given


def figures(source: object) -> Values:
    try:
        values = vc.measure(vc.analyse(source)).summary.values
    except vc.VesselError:
        values = {}
    return defaultdict(lambda: np.nan, {k: v for k, v in values.items() if v is not None})


def by_eye(examples: list[Example]) -> list[list[Values]]:
    eyes = defaultdict(list)
    for example in examples:
        eyes[example.subject, example.eye].append(figures(example.image))
    return list(eyes.values())


def coverage(eyes: list[list[Values]], column: str) -> str:
    sd = column.replace("_px", "_sd_px") if "_px" in column else f"{column}_sd"
    pairs = [pair for eye in eyes for pair in combinations(eye, 2)]
    z = np.array([(a[column] - b[column]) / np.hypot(a[sd], b[sd]) for a, b in pairs])
    z = z[~np.isnan(z)]
    return f"95% intervals cover {(abs(z) < 1.96).mean():.0%} of {len(z)} pairs" if len(z) else ""


def repeats() -> None:
    eyes = by_eye(rows("RIDB", "train"))
    temporal = ("crae_temporal_px", "crve_temporal_px", "avr_temporal")
    for column in (
        *STANDARD,
        *temporal,
        "density_field",
        "length_density_per_dd",
        "arc_over_chord",
    ):
        shots = np.array([[shot[column] for shot in eye] for eye in eyes])
        given = [eye[~np.isnan(eye)] for eye in shots]
        groups = [eye for eye in given if len(eye) > 1]
        counts, pooled = np.array(list(map(len, groups))), np.concatenate(groups)
        within = sum(eye.var() * len(eye) for eye in groups) / (counts - 1).sum()
        between = counts @ [(eye.mean() - pooled.mean()) ** 2 for eye in groups] / (len(groups) - 1)
        size = (counts.sum() - counts @ counts / counts.sum()) / (len(groups) - 1)
        icc = (between - within) / (between + (size - 1) * within)
        print(
            f"RIDB {column}: given for {np.mean(~np.isnan(shots)):.0%}, within-eye variation "
            f"{within**0.5 / pooled.mean():.1%}, ICC {icc:.2f}",
            coverage(eyes, column),
        )


def views() -> None:
    eyes = [eye for eye in by_eye(rows("DeepDRiD")) if len(eye) == 2]
    for column in ("avr", "avr_temporal"):
        pairs = np.array([[view[column] for view in eye] for eye in eyes])
        pairs = pairs[~np.isnan(pairs).any(axis=1)]
        print(
            f"DeepDRiD {column}: both views for {len(pairs)} of {len(eyes)} eyes, correlation "
            f"{np.corrcoef(pairs.T)[0, 1]:.2f},",
            coverage(eyes, column),
        )


def defocused(image: np.ndarray, sigma: float) -> np.ndarray:
    reach = int(2 * sigma) + 1
    disk = np.clip(
        2 * sigma + 0.5 - np.hypot(*np.ogrid[-reach : reach + 1, -reach : reach + 1]), 0, 1
    )
    return cv2.filter2D(image, -1, disk / disk.sum())


def turned(image: np.ndarray, degrees: float) -> np.ndarray:
    padded = np.pad(image, [(len(image) // 4,) * 2, (0, 0), (0, 0)])
    size = padded.shape[1::-1]
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1)
    return cv2.warpAffine(padded, turn, size, flags=cv2.INTER_CUBIC)


def without_nasal_quarter(case) -> np.ndarray:
    """A straight cut 0.89 DD from the disc's centre takes a quarter of zone B's area."""
    measured, image = case.record.measurements, case.photograph.pixels
    side = -1 if case.eye == "left" else 1
    cut = max(0, round(measured.disc_centre[1] + side * 0.89 * measured.disc_diameter))
    return image[:, cut:] if side < 0 else image[:, :cut]


def widened(case) -> np.ndarray:
    """Every vessel made 5% wider, by stretching the picture away from its centreline."""
    lines = np.ones(case.fov.shape, np.uint8)
    for vessel in vc.measure(case).retina.trees.vessels:
        cv2.polylines(lines, [np.round(vessel.points[:, ::-1]).astype(np.int32)], False, 0)
    distance = cv2.distanceTransform(lines, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    reach = 0.14 * case.record.measurements.disc_diameter
    potential = cv2.GaussianBlur(np.minimum(distance, reach) ** 2 / 2, (0, 0), 1)
    shift = (
        np.stack(np.gradient(potential)) * np.clip(3 - 3 * distance / reach, 0, 1) * (1 - 1 / 1.05)
    )
    down, across = (np.indices(lines.shape) - shift).astype(np.float32)
    return cv2.remap(case.photograph.pixels, across, down, cv2.INTER_CUBIC)


CHANGES: dict[str, Callable] = {
    "Gaussian blur": lambda c, image, dd: cv2.GaussianBlur(image, (0, 0), BLUR * dd),
    "defocus": lambda c, image, dd: defocused(image, BLUR * dd),
    "half size": lambda c, image, dd: cv2.resize(image, None, None, 0.5, 0.5, cv2.INTER_AREA),
    "vessels 5% wider": lambda c, image, dd: widened(c),
    "a quarter of zone B cut off": lambda c, image, dd: without_nasal_quarter(c),
    "turned 90°": lambda c, image, dd: np.rot90(image),
    "turned 20°": lambda c, image, dd: turned(image, 20),
    "3 px trimmed": lambda c, image, dd: image[3:-3, 3:-3],
}


def changes() -> None:
    for name, examples in (("HRF", rows("HRF")), ("ORVS", rows("ORVS", "train")[::3])):
        columns, shifts, given = (*STANDARD, "density_field"), defaultdict(list), []
        for example in examples:
            case = vc.analyse(example.image)
            before = figures(example.image)
            if before["zone_b_visible"] > 0.99 and not case.record.quality:
                given.append(before["avr"] > 0)
            for change, make in CHANGES.items():
                after = figures(
                    make(case, case.photograph.pixels, case.record.measurements.disc_diameter)
                )
                scale = np.array([2, 2, 1, 1]) if change == "half size" else 1
                shifts[change].append(scale * np.array([after[c] / before[c] for c in columns]) - 1)
        print(f"{name}: standard AVR for {sum(given)} of {len(given)} good, whole zones")
        for change, table in ((change, np.array(table)) for change, table in shifts.items()):
            moved = (np.abs(table[:, :3]) > 0.05).any(axis=1).sum()
            line = f"  {change}: a figure moves over 5% in {moved} of {len(table)}"
            if len(avr := np.abs(table[~np.isnan(table[:, 2]), 2])):
                means = ", ".join(f"{mean:+.1%}" for mean in np.nanmean(table, axis=0))
                line += f"; mean CRAE, CRVE, AVR, density {means}"
                line += f"; AVR given for {len(avr)}, "
                line += f"median {np.median(avr):.1%}, worst {avr.max():.1%}"
            print(line, flush=True)


def widest() -> None:
    """The labels are traced as a mask is, and ranked by their own widths."""
    fates = Counter()
    for example in rows("HRF"):
        case, (arteries, veins) = vc.analyse(example.image), example.read_classes()
        classes = ArteryMap.of(Frame.whole(veins.shape, veins.shape), 9.0 * arteries - 9.0 * veins)
        labelled = vc.measure(replace(case, segmented=example.read()[2], arteries=classes)).retina
        ours = vc.measure(case).retina
        for kind in ("artery", "vein"):
            try:
                used = [ours.trees.vessels[trunk.vessel] for trunk in ours.standard[kind].trunks]
            except (NotMeasured, KeyError):
                continue
            near = KDTree(np.concatenate([vessel.points for vessel in used]))
            trunks = [trunk for trunk in labelled.trunks if trunk.kind == kind]
            for rank, trunk in enumerate(sorted(trunks, key=lambda t: -t.mask_width)[:6]):
                on_ours = near.query(trunk.points)[0] < 0.03 * ours.disc_diameter
                fates[rank < 4, on_ours.mean() > 0.3] += 1
    four = fates[True, True] / (fates[True, True] + fates[True, False])
    six = (fates[True, True] + fates[False, True]) / fates.total()
    print(f"HRF: of the six widest labelled of a class {six:.1%} are used; of four, {four:.1%}")


def phantoms() -> None:
    from phantoms import spokes, straight_vessel

    for roundness in (0, 0.25, 0.5):
        for name, options in {
            "plain": {},
            "reflex": {"reflex": 0.5},
            "touching": {"gap": 1},
        }.items():
            rng, errors = np.random.default_rng(7), []
            for seed, width in enumerate(rng.uniform(6, 30, 100)):
                blur, degrees = rng.uniform(0.7, 1.5), rng.uniform(0, 180)
                phantom = straight_vessel(
                    width, degrees, roundness=roundness, blur=blur, seed=seed, **options
                )
                try:
                    errors.append(abs(vc.measure_calibre(*phantom).width / width - 1))
                except vc.VesselError:
                    errors.append(np.nan)
            print(
                f"Roundness {roundness}, {name}: median {np.nanmedian(errors):.1%}, worst "
                f"{np.nanmax(errors):.1%}, {(np.array(errors) > 0.05).sum()} of 100 over 5%, "
                f"{np.isnan(errors).sum()} refused"
            )
    rng, errors = np.random.default_rng(7), []
    for degrees in rng.uniform(0, 180, 12):
        widths = {"artery": rng.uniform(7, 14, 6), "vein": rng.uniform(9, 19, 6)}
        values = vc.measure(spokes(*widths.values(), degrees)).summary.values
        for kind, column in (("artery", "crae_px"), ("vein", "crve_px")):
            errors.append(abs(values[column] / knudtson(widths[kind], kind) - 1))
    print(f"Phantoms: worst CRAE or CRVE {max(errors):.2%}")


if __name__ == "__main__":
    for part in chosen(repeats, views, changes, widest, phantoms):
        part()
