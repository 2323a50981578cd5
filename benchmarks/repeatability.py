"""Do CRAE, CRVE and AVR describe the eye, and not the photograph?

python benchmarks/repeatability.py DATA [PART...] [--train]

The parts are repeats, views, changes, focus, widest and phantoms; the default is all. They use the
test rows, or with --train the rows that one may tune on. RIDB has only train rows, and no network
has seen them. Each part prints the Markdown that docs/repeatability.md holds.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree
from sets import chosen, rows

import napari_vesselcrf as vc
from napari_vesselcrf.core.frame import Frame
from napari_vesselcrf.morphometry.artery_map import ArteryMap
from napari_vesselcrf.morphometry.catalogue import MEASURES
from napari_vesselcrf.morphometry.equivalents import knudtson
from napari_vesselcrf.morphometry.regional import SCHEMES, regional_rows
from napari_vesselcrf.morphometry.retina import NotMeasured
from napari_vesselcrf.study.reliability import icc_one_way, within_sd
from napari_vesselcrf.training.examples import Example

STANDARD = ("crae_px", "crve_px", "avr")
BOOKKEEPING = ("arteries_used", "veins_used", "unmeasured_vessels", "zone_b_visible")
REGIONAL = (
    *("density", "length_density_per_dd", "mean_calibre_px"),
    *("arc_over_chord", "squared_curvature_per_dd2"),
)
ACROSS_VIEWS = (
    *("avr", "avr_temporal", "avr_zone_c", "disc_fovea_distance_dd", "disc_fovea_angle_deg"),
    *(
        f"{kind}_{column}"
        for column in (
            "tortuosity_density_per_dd",
            "density",
            "branch_angle_deg",
            "arcade_angle_deg",
        )
        for kind in ("artery", "vein")
    ),
)
FEWEST_EYES = 5
BLUR, DEFOCUSES = 0.008, (0.016, 0.02, 0.024, 0.032)  # DD
Values = defaultdict[object, float]  # NaN where a figure is not given


def figures(source: object) -> Values:
    """The summary's figures by column, and the regional ones by (region, vessels, column)."""
    values = {}
    with suppress(vc.VesselError):
        measures = vc.measure(vc.analyse(source))
        values |= measures.summary.values
        for row in [] if measures.case.ungradable else regional_rows(measures.retina):
            values |= {(row["region"], row["vessels"], column): row[column] for column in row}
    return defaultdict(lambda: np.nan, {k: v for k, v in values.items() if v is not None})


def print_table(header: Sequence[str], lines: Iterable[Sequence[object]]) -> None:
    for cells in (header, None, *lines):
        print("| " + " | ".join(map(str, cells)) + " |" if cells else "|---" * len(header) + "|")
    print(flush=True)


def signed(share: float) -> str:
    return f"{share:+.1%}".replace("-", "−")


def by_eye(examples: list[Example]) -> list[list[Values]]:
    eyes = defaultdict(list)
    for example in examples:
        eyes[example.subject, example.eye].append(figures(example.image))
    return list(eyes.values())


def covered(eyes: list[list[Values]], column: str) -> np.ndarray:
    """For each pair of shots that both have error bars, whether they agree within them."""
    sd = next((measure.column for measure in MEASURES if measure.sd_of == column), "")
    pairs = [pair for eye in eyes for pair in combinations(eye, 2)]
    z = np.array([(a[column] - b[column]) / np.hypot(a[sd], b[sd]) for a, b in pairs])
    return np.abs(z[~np.isnan(z)]) < 1.96


class Repeats(NamedTuple):
    given: float
    mean: float
    within: float  # standard deviation
    icc: float

    @classmethod
    def of(cls, eyes: list[list[Values]], key: object) -> "Repeats":
        shots = [np.array([shot[key] for shot in eye], float) for eye in eyes]
        given = [eye[~np.isnan(eye)] for eye in shots]
        share = sum(map(len, given)) / sum(map(len, shots))
        groups = [eye for eye in given if len(eye) > 1]
        if len(groups) < FEWEST_EYES:
            return cls(share, np.nan, np.nan, np.nan)
        values = np.concatenate(groups)
        subjects = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        icc = icc_one_way(values, subjects).value
        return cls(share, values.mean(), within_sd(values, subjects), icc)

    @property
    def variation(self) -> float:
        return self.within / abs(self.mean)

    @property
    def icc_text(self) -> str:
        return f"{self.icc:.2f}".replace("-", "−")


def repeats() -> None:
    eyes, lines = by_eye(rows("RIDB", "train")), []
    for measure in MEASURES:
        column = measure.column
        if measure.sd_of or measure.unit == "µm" or measure.group == "Photograph":
            continue
        if column not in BOOKKEEPING:
            found, inside = Repeats.of(eyes, column), covered(eyes, column)
            lines.append([
                *(f"`{column}`", f"{found.given:.0%}", f"{found.mean:.4g}", f"{found.within:.2g}"),
                "" if column == "disc_fovea_angle_deg" else f"{found.variation:.1%}",
                *(found.icc_text, f"{inside.mean():.0%}" if len(inside) else ""),
            ])  # fmt: skip
    header = ["Column", "Given for", "Mean", "SD within an eye", "Over the mean", "ICC(1,1)"]
    print_table([*header, "Pairs inside their 95% interval"], lines)

    lines = []
    for name in (region.name for scheme in SCHEMES.values() for region in scheme):
        cells = [Repeats.of(eyes, (name, "all", column)) for column in REGIONAL]
        texts = [f"{c.variation:.1%}, {c.icc_text}" if c.given > 0.5 else "" for c in cells]
        lines.append([name, f"{cells[0].given:.0%}", *texts])
    print_table(["Region", "Given for", *(f"`{column}`" for column in REGIONAL)], lines)


def views() -> None:
    eyes, lines = [eye for eye in by_eye(rows("DeepDRiD")) if len(eye) == 2], []
    for column in ACROSS_VIEWS:
        pairs = np.array([[view[column] for view in eye] for eye in eyes])
        pairs, inside = pairs[~np.isnan(pairs).any(axis=1)], covered(eyes, column)
        correlation = f"{np.corrcoef(pairs.T)[0, 1]:.2f}" if len(pairs) >= FEWEST_EYES else ""
        lines.append([f"`{column}`", len(pairs), correlation, inside.sum() if len(inside) else ""])
    header = ["Column", f"Eyes with both views, of {len(eyes)}", "Correlation"]
    print_table([*header, "Inside their 95% interval"], lines)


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
    f"Gaussian blur of {BLUR} DD": lambda c, image, dd: cv2.GaussianBlur(image, (0, 0), BLUR * dd),
    "Defocus of the same variance": lambda c, image, dd: defocused(image, BLUR * dd),
    "Half size": lambda c, image, dd: cv2.resize(image, None, None, 0.5, 0.5, cv2.INTER_AREA),
    "Every vessel stretched 5% wider": lambda c, image, dd: widened(c),
    "A quarter of zone B cut off": lambda c, image, dd: without_nasal_quarter(c),
    "Turned by 90°": lambda c, image, dd: np.rot90(image),
    "Turned by 20°": lambda c, image, dd: turned(image, 20),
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
                scale = np.array([2, 2, 1, 1]) if change == "Half size" else 1
                shifts[change].append(scale * np.array([after[c] / before[c] for c in columns]) - 1)
        lines = []
        for change, table in ((change, np.array(table)) for change, table in shifts.items()):
            cells = [""] * (len(columns) + 1)
            if len(avr := np.abs(table[~np.isnan(table[:, 2]), 2])):
                means = map(signed, np.nanmean(table, axis=0))
                cells = [*means, f"{np.median(avr):.1%}, {avr.max():.1%}"]
            lines.append([change, *cells, len(avr)])
        print(f"{name}, {len(examples)} photographs. With zone B whole and no quality flag,")
        print(f"the AVR is given for {sum(given)} of {len(given)}.\n")
        header = ["Change", "CRAE", "CRVE", "AVR", "Density", "Change in AVR: median, worst"]
        print_table([*header, "AVR given for"], lines)


def focus() -> None:
    pairs, lines, examples = defaultdict(list), [], rows("HRF")
    for example in examples:
        case, sharp = vc.analyse(example.image), figures(example.image)
        for sigma in DEFOCUSES:
            soft = defocused(case.photograph.pixels, sigma * case.record.measurements.disc_diameter)
            if (values := figures(soft))["density_field"] > 0:
                pairs[sigma].append([sharp, values])
    for sigma in DEFOCUSES:
        lines.append([f"{sigma} DD", len(pairs[sigma])])
        for column in (*STANDARD, "density_field", "length_density_per_dd"):
            shifts = np.array([soft[column] / sharp[column] - 1 for sharp, soft in pairs[sigma]])
            shifts = shifts[~np.isnan(shifts)]
            lines[-1].append(signed(shifts.mean()) if len(shifts) else "")
        inside = np.concatenate([covered(pairs[sigma], column) for column in STANDARD])
        lines[-1].append(f"{inside.sum()} of {len(inside)}" if len(inside) else "")
    header = ["Defocus", f"Measured, of {len(examples)}", "CRAE", "CRVE", "AVR", "Density"]
    print_table([*header, "Length density", "Inside their 95% interval"], lines)


def widest() -> None:
    """The labels are traced as a mask is, and ranked by their own widths."""
    fates, found = Counter(), []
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
            measured = [t.vessel for t in ours.trunks if t.kind == kind and len(t.stations)]
            any_rank = KDTree(np.concatenate([ours.trees.vessels[i].points for i in measured]))
            trunks = [trunk for trunk in labelled.trunks if trunk.kind == kind]
            for rank, trunk in enumerate(sorted(trunks, key=lambda t: -t.mask_width)[:6]):
                on_ours = near.query(trunk.points)[0] < 0.03 * ours.disc_diameter
                fates[rank < 4, on_ours.mean() > 0.3] += 1
                on_any = any_rank.query(trunk.points)[0] < 0.03 * ours.disc_diameter
                found.append(on_any.mean() > 0.3)
    four = fates[True, True] / (fates[True, True] + fates[True, False])
    six = (fates[True, True] + fates[False, True]) / fates.total()
    print(f"Of the six widest labelled vessels of each class, {six:.1%} are among those used,")
    print(f"and of the four widest {four:.1%}; {np.mean(found):.1%} are measured in their class.\n")


def phantoms() -> None:
    from phantoms import spokes, straight_vessel

    settings = {
        "Alone": {},
        "With a reflex of half its depth": {"reflex": 0.5},
        "1 px from a darker neighbour": {"gap": 1},
    }
    lines = []
    for shape, roundness in {"Flat": 0, "Rounded": 0.25, "Half circle": 0.5}.items():
        lines.append([shape])
        for options in settings.values():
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
            refused = f", {count} refused" if (count := np.isnan(errors).sum()) else ""
            lines[-1].append(f"{np.nanmedian(errors):.1%}, {np.nanmax(errors):.1%}{refused}")
    print_table(["Shape before the blur", *settings], lines)
    rng, errors = np.random.default_rng(7), []
    for degrees in rng.uniform(0, 180, 12):
        widths = {"artery": rng.uniform(7, 14, 6), "vein": rng.uniform(9, 19, 6)}
        values = vc.measure(spokes(*widths.values(), degrees)).summary.values
        for kind, column in (("artery", "crae_px"), ("vein", "crve_px")):
            errors.append(abs(values[column] / knudtson(widths[kind], kind) - 1))
    print(f"From a true mask, CRAE and CRVE err by at most {max(errors):.2%}.")


if __name__ == "__main__":
    for part in chosen(repeats, views, changes, focus, widest, phantoms):
        part()
