"""Pool the class model's evidence over the trees that segments form."""

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.morphometry.graph import Graph
from napari_vesselcrf.morphometry.ties import PERFECT_LINK

INDEPENDENT_LENGTH = 0.35  # DD of vessel that count as one piece of evidence
LINK_STRENGTH, FORK_STRENGTH = 5.0, 2.5  # log-odds that the two sides share a class


def artery_beliefs(graph: Graph) -> Array:
    """Each segment's log-odds of being an artery, by belief propagation."""
    evidence = np.array([
        s.artery_scores.mean() * s.length / s.disc_diameter / INDEPENDENT_LENGTH
        for s in graph.segments
    ])  # fmt: skip
    ties = [
        (
            link.first // 2,
            link.second // 2,
            LINK_STRENGTH * min(1, 0.25 + link.score / PERFECT_LINK),
        )
        for link in graph.links
    ]
    ties += [(fork.end // 2, fork.stem, FORK_STRENGTH) for fork in graph.forks]
    # Around a loop a belief would count its own evidence again, so the weakest tie of each goes.
    trees = DisjointSet(range(len(evidence)))
    ties = [tie for tie in sorted(ties, key=lambda tie: -tie[2]) if trees.merge(*tie[:2])]
    if not ties:
        return evidence
    first, second, strength = (np.array(column) for column in zip(*ties, strict=True))
    senders, receivers = np.append(first, second), np.append(second, first)
    coupling = np.tanh(np.tile(strength, 2) / 2)
    messages, beliefs = np.zeros(len(senders)), evidence
    for _ in range(20):
        others = beliefs[senders] - np.roll(messages, len(ties))
        messages = 2 * np.arctanh(coupling * np.tanh(others / 2))
        beliefs = evidence + np.bincount(receivers, messages, len(evidence))
    return beliefs
