"""The command line that the benchmarks on public data share: DATA [PART...] [--train]."""

import sys
from collections.abc import Callable
from pathlib import Path

from napari_vesselcrf.training.examples import Example
from napari_vesselcrf.training.lists import list_examples

sys.path.append(str(Path(__file__).parents[1] / "tests"))  # for the phantoms


def rows(name: str, split: str = "train" if "--train" in sys.argv else "test") -> list[Example]:
    data = Path(sys.argv[1])
    return list_examples(data / "index.csv", data / "clinic.csv", split=split, sets=[name])


def chosen(*parts: Callable[[], None]) -> list[Callable[[], None]]:
    return [part for part in parts if part.__name__ in sys.argv[2:]] or list(parts)
