"""Rewrite the tables in docs/measures.md from the measures' own definitions."""

import re
from itertools import groupby
from pathlib import Path

from napari_vesselcrf.morphometry.catalogue import MEASURES
from napari_vesselcrf.morphometry.regional import REGIONAL_MEASURES

PAGE = Path(__file__).parents[1] / "docs" / "measures.md"
HEADER = "| Column | Measure | Definition |\n|---|---|---|\n"


def table(measures) -> str:
    return HEADER + "".join(f"| `{m.column}` | {m.title} | {m.definition} |\n" for m in measures)


def between(marker: str, body: str, text: str) -> str:
    start, end = f"<!-- {marker} -->\n", f"<!-- end of {marker} -->"
    return re.sub(f"{start}.*{end}", lambda _: f"{start}\n{body}\n{end}", text, flags=re.DOTALL)


if __name__ == "__main__":
    groups = groupby(MEASURES, lambda measure: measure.group)
    tables = "\n".join(f"### {title}\n\n{table(members)}" for title, members in groups)
    text = between("results", tables, PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(between("regions", table(REGIONAL_MEASURES), text), "utf-8")
