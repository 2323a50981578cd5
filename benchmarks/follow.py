"""Are two photographs of one eye aligned, and is a change between them measured as it is?

python benchmarks/follow.py DATA [PART...] [--train]

The parts are repeats, views, strangers, narrowing, phantoms and speed; the default is all. They use
DeepDRiD's test rows, or with --train the rows that one may tune on. RIDB has only train rows.
"""

import time
from collections import defaultdict
from contextlib import suppress
from functools import cache
from itertools import combinations, product

import numpy as np
from scipy.spatial import KDTree
from sets import chosen, rows
from skimage.filters import frangi

import napari_vesselcrf as vc
from napari_vesselcrf.core import curves
from napari_vesselcrf.morphometry.classes import KINDS
from napari_vesselcrf.morphometry.regions import in_view
from napari_vesselcrf.study.alignment import align_centrelines
from napari_vesselcrf.study.centrelines import Centrelines
from napari_vesselcrf.study.change import NARROWER, WITHIN_ERROR, change_between


@cache
def eyes(name: str) -> dict:
    """Each eye's examples with their measures; None for a photograph that is refused."""
    found = defaultdict(list)
    for example in rows(name, "train") if name == "RIDB" else rows(name):
        measures = None
        with suppress(vc.VesselError):
            measures = vc.measure(vc.analyse(example.image))
        found[example.subject, example.eye].append((example, measures))
    return found


@cache
def centrelines(case, mirrored: bool = False) -> Centrelines:
    masks = (np.fliplr(m).copy() if mirrored else m for m in (case.vessels, case.fov))
    return Centrelines.of(*masks, case.record.measurements.disc_diameter)


@cache
def aligned(first, second, mirrored: bool = False):
    with suppress(vc.VesselError):
        if first and second:
            return align_centrelines(centrelines(first.case), centrelines(second.case, mirrored))
    return None


def repeat_pairs() -> list:
    return [(a, b) for eye in eyes("RIDB").values() for (_, a), (_, b) in combinations(eye, 2)]


def distance(first, second) -> float:
    """The median, between the measured centrelines in the overlap; aligning uses other ones.

    A vessel that blur has hidden has no distance, so it is from the photograph that shows less.
    """
    if not (alignment := aligned(first, second)):
        return np.inf
    lines = [
        [curves.evenly_spaced(segment.points, 0.5) for segment in visit.graph.segments]
        for visit in (first, second)
    ]
    ours, theirs = map(np.concatenate, lines)
    ours, theirs = (
        ours[in_view(alignment.to_second(ours), second.case.fov)],
        alignment.to_first(theirs),
    )
    sparse, dense = sorted([ours, theirs[in_view(theirs, first.case.fov)]], key=len)
    return float(np.median(KDTree(dense).query(sparse[::10])[0]))


def changes(pairs: list) -> list:
    found = []
    for first, second in pairs:
        if (alignment := aligned(first, second)) and not (
            first.case.ungradable or second.case.ungradable
        ):
            with suppress(vc.VesselError):
                found.append(change_between(first, second, alignment))
    return found


def tell_of_no_change(name: str, pairs: list) -> None:
    found = changes(pairs)
    groups = {kind: [c.classes[kind] for c in found if kind in c.classes] for kind in KINDS}
    groups["single vessel"] = [vessel.difference for change in found for vessel in change.vessels]
    for kind, differences in groups.items():
        logs = np.log1p([difference.change for difference in differences])
        print(
            f"{name}, {kind}: {len(logs)} from {len(pairs)} pairs, within-eye variation "
            f"{np.sqrt(np.mean(logs**2) / 2):.2%}, median error bar "
            f"{np.median([d.margin for d in differences]):.1%}, false alarms "
            f"{np.mean([d.verdict != WITHIN_ERROR for d in differences]):.1%}",
            flush=True,
        )


def repeats() -> None:
    distances = np.array([distance(*pair) for pair in repeat_pairs()])
    print(
        f"RIDB: {(distances <= 1.5).sum()} of {len(distances)} pairs within 1.5 px; median "
        f"{np.median(distances):.2f} px, worst {distances.max():.2f} px"
    )
    tell_of_no_change("RIDB", repeat_pairs())


def views() -> None:
    both = [eye for eye in eyes("DeepDRiD").values() if len(eye) == 2]
    for name, is_gradable in {
        "good by their labels": lambda example, _: example.good,
        "gradable by us": lambda _, measures: measures and not measures.case.ungradable,
        "any": lambda *_: True,
    }.items():
        pairs = [(a[1], b[1]) for a, b in both if is_gradable(*a) and is_gradable(*b)]
        apart = [distance(*pair) for pair in pairs if aligned(*pair)]
        print(
            f"DeepDRiD, both {name}: {len(apart)} of {len(pairs)} aligned; median "
            f"{np.median(apart):.2f} px, worst {max(apart):.2f} px"
        )
    print("Refused:", *(a[0].image.name for a, b in both if not aligned(a[1], b[1])))
    tell_of_no_change("DeepDRiD", [(a[1], b[1]) for a, b in both])


def strangers() -> None:
    shots = {key: [measures for _, measures in eye] for key, eye in eyes("DeepDRiD").items()}
    fellows = [
        (left[view], right[view])
        for (subject, side), left in shots.items()
        if side == "left" and (right := shots.get((subject, "right")))
        for view in range(min(len(left), len(right)))
    ]
    others = [(a, b) for a, b in combinations(shots, 2) if a[0] != b[0] and a[1] == b[1]]
    picked = np.random.default_rng(0).choice(len(others), 55, replace=False)
    for name, pairs, mirrored in (
        ("fellow eyes", fellows, False),
        ("fellow eyes, one mirrored", fellows, True),
        ("other people, same side", [[shots[key][0] for key in others[i]] for i in picked], False),
        ("RIDB's eyes", combinations([eye[0][1] for eye in eyes("RIDB").values()], 2), False),
    ):
        accepted = [aligned(a, b, mirrored) is not None for a, b in pairs if a and b]
        print(f"{name}: {sum(accepted)} of {len(accepted)} accepted", flush=True)


def narrowing() -> None:
    """Each shot is narrowed, analysed afresh, and set against the other four of its eye."""
    from visits import with_calibre

    found, shifts = [], []
    for eye in eyes("RIDB").values():
        for _, shot in eye:
            narrowed = vc.measure(vc.analyse(with_calibre(shot, "artery", 0.95)))
            found += changes([(other, narrowed) for _, other in eye if other is not shot])
            shifts += changes([(shot, narrowed)])
    for name, group in (("another shot", found), ("the same shot", shifts)):
        arteries, veins = ([c.classes[kind] for c in group if kind in c.classes] for kind in KINDS)
        print(
            f"Arteries 5% narrower, against {name}: measured as "
            f"{np.expm1(np.mean(np.log1p([d.change for d in arteries]))):+.2%}, veins "
            f"{np.expm1(np.mean(np.log1p([d.change for d in veins]))):+.2%}; detected in "
            f"{sum(d.verdict == NARROWER for d in arteries)} of {len(group)}"
        )


def phantoms() -> None:
    from visits import drawn_eye

    firsts = [vc.measure(drawn_eye(layout=layout)) for layout in range(3)]
    for factor, (blur, size) in product((1, 0.95, 0.8), ((1.2, 600), (2.2, 600), (1.2, 800))):
        found = [
            vc.compare_visits(first, drawn_eye(factor, blur, size, 1, layout)).classes
            for layout, first in enumerate(firsts)
        ]
        means = ", ".join(f"{k} {np.mean([f[k].change for f in found]):+.1%}" for k in KINDS)
        print(f"Phantom, arteries × {factor}, blur {blur}, size {size}: {means}", flush=True)


def speed() -> None:
    from visits import retaken

    pixels = vc.read_photograph(rows("HRF")[0].image)
    green, square = pixels[..., 1].astype(np.float32), np.pad(pixels, [(584, 584), (0, 0), (0, 0)])
    first, second = vc.analyse(pixels), vc.analyse(retaken(square, scale=1))
    vc.align(first, second)
    times = {}
    for name, work in {
        "frangi": lambda: frangi(green, sigmas=(2, 4, 8)),
        "align": lambda: vc.align(first, second),
        "compare_visits": lambda: vc.compare_visits(first, second),
    }.items():
        start = np.array([time.perf_counter(), time.process_time()])
        work()
        times[name] = [time.perf_counter(), time.process_time()] - start
        (wall, processor), shares = times[name], times["frangi"] / times[name]
        print(
            f"{name}: {wall:.2f} s, 1/{shares[0]:.1f} frangi; of processor time {processor:.2f} s, "
            f"1/{shares[1]:.1f} frangi"
        )


if __name__ == "__main__":
    for part in chosen(repeats, views, strangers, narrowing, phantoms, speed):
        part()
