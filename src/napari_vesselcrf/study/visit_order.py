"""Put visits in order, however a table writes them."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

from napari_vesselcrf.core.errors import VesselError
from napari_vesselcrf.io.names import listing, person

_DATE_FORMATS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y")
_NAMED_MONTHS = ("%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%b %Y", "%Y %m")
_DAYS = {"d": 1, "day": 1, "w": 7, "wk": 7, "week": 7, "m": 30.4, "mo": 30.4, "month": 30.4}
_DAYS |= {"y": 365, "yr": 365, "year": 365}
_FIRST = {"screening": -2e9, "baseline": -1e9, "bl": -1e9, "pre": -1e9, "before": -1e9}
_NUMBER = r"(?:^-)?\d+(?:[.,]\d+)?"

Reading = Callable[[list[str]], list[float]]  # raises ValueError for labels of another kind


def visit_ranks(eyes: Sequence[Sequence[str]], say: Callable[[str], None]) -> list[list[int]]:
    """For each eye, each visit's place in time from 0. Equal visits have one place.

    Dates, numbers, and names such as "baseline", "V2" or "6 months" are understood. Any other
    names are taken in the table's order.

    Raises
    ------
    VesselError
        If the order depends on whether dates begin with the day or the month.
    """
    labels = [[person(visit) for visit in eye] for eye in eyes]
    for readings in ([partial(_dates, f) for f in (*_DATE_FORMATS, *_NAMED_MONTHS)], [_counts]):
        orders = [order for read in readings if (order := _ranked(labels, read)) is not None]
        if any(order != orders[0] for order in orders):
            raise VesselError(
                "The visits' dates could begin with the day or with the month, which changes "
                "their order; write them as 2024-03-31."
            )
        if orders:
            return orders[0]
    names = list(dict.fromkeys(visit for eye in eyes for visit in eye))
    say(f"Each eye's visits are taken in the order of its rows: {listing(names)}.")
    return [[list(dict.fromkeys(eye)).index(label) for label in eye] for eye in labels]


def _ranked(eyes: list[list[str]], read: Reading) -> list[list[int]] | None:
    try:
        times = [read(eye) for eye in eyes]
    except ValueError:
        return None
    return [[sorted(set(eye)).index(time) for time in eye] for eye in times]


def _dates(pattern: str, labels: list[str]) -> list[float]:
    found = []
    for label in labels:
        day, clock = re.findall(r"(.*?)(?:[ t](\d+:\d\d)(?::\d\d)?)?$", label)[0]
        if re.fullmatch(_NUMBER, day):
            raise ValueError(label)
        text = f"{re.sub('[-/., ]+', ' ', day)} {clock or '0:00'}"
        found.append((datetime.strptime(text, f"{pattern} %H:%M") - datetime.min).total_seconds())
    return found


def _counts(labels: list[str]) -> list[float]:
    """One number in each label, in units of time or with the same words round it."""
    found, kinds = [], set()
    for label in labels:
        if label in _FIRST:
            found.append(_FIRST[label])
            continue
        (count,) = re.findall(_NUMBER, label)
        word = re.sub(r"[\W\d_]", "", label).removesuffix("s")
        kinds.add("day" if word in _DAYS else word)
        found.append(float(count.replace(",", ".")) * _DAYS.get(word, 1))
    if len(kinds) > 1:
        raise ValueError(labels)
    return found
