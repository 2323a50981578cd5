"""All the figures of a summary, as the report sets them under headings."""

from collections import defaultdict
from typing import NamedTuple

from napari_vesselcrf.morphometry.summary import Summary


class Group(NamedTuple):
    """The figures under one heading."""

    heading: str
    figures: list[tuple[str, str]]  # titles and texts
    missing: dict[str, str]  # for each reason, the titles that it leaves without a figure


def grouped(summary: Summary) -> list[Group]:
    """Every measure, with each reason given once under a heading."""
    groups = []
    for heading, lines in summary.groups().items():
        figures, missing = [], defaultdict(list)
        for column, title, text in lines:
            if column in summary.reasons:
                missing[text].append(title)
            else:
                figures.append((title, text))
        named = {
            reason: "all of these" if len(titles) == len(lines) > 1 else "; ".join(titles)
            for reason, titles in missing.items()
        }
        groups.append(Group(heading, figures, named))
    return groups
