"""Pool the class model's evidence over the trees that segments form."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.morphometry.graph import Graph
from napari_vesselcrf.morphometry.ties import PERFECT_LINK

INDEPENDENT_LENGTH = 0.35  # DD of vessel that count as one piece of evidence
LINK_STRENGTH, FORK_STRENGTH = 5.0, 2.5  # log-odds that the two sides share a class
CERTAIN = 200.0  # log-odds of what a person has said
ROUNDS = 20


@dataclass(frozen=True, eq=False)
class Evidence:
    """What each segment says of its own class, and the ties along which it is passed on."""

    scores: Array  # each segment's mean log-odds of being an artery
    weights: Array  # how many pieces of evidence each is worth
    senders: Array  # every tie one way, and then every tie the other way
    receivers: Array
    coupling: Array

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """From the class model's scores and the graph's links and forks."""
        ties = [
            (first // 2, second // 2, LINK_STRENGTH * min(1, 0.25 + score / PERFECT_LINK))
            for first, second, score in graph.links
        ]
        ties += [(fork.end // 2, fork.stem, FORK_STRENGTH) for fork in graph.forks]
        # Around a loop a belief would count its own evidence again, so each loses its weakest tie.
        trees = DisjointSet(range(len(graph.segments)))
        ties = [tie for tie in sorted(ties, key=lambda tie: -tie[2]) if trees.merge(*tie[:2])]
        first, second, strength = np.reshape(ties, (-1, 3)).T
        return cls(
            graph.artery_scores,
            np.array([s.length / s.disc_diameter for s in graph.segments]) / INDEPENDENT_LENGTH,
            np.append(first, second).astype(int),
            np.append(second, first).astype(int),
            np.tanh(np.tile(strength, 2) / 2),
        )

    def pooled(self, arteries: Mapping[int, bool] | None = None) -> Array:
        """Each segment's log-odds of being an artery, by belief propagation.

        ``arteries`` says of some segments whether they are known to be one.
        """
        own = self.scores * self.weights
        for segment, is_artery in (arteries or {}).items():
            own[segment] = CERTAIN if is_artery else -CERTAIN
        messages, beliefs = np.zeros(len(self.senders)), own
        for _ in range(ROUNDS):
            others = beliefs[self.senders] - np.roll(messages, len(messages) // 2)
            messages = 2 * np.arctanh(self.coupling * np.tanh(others / 2))
            beliefs = own + np.bincount(self.receivers, messages, len(own))
        return beliefs
