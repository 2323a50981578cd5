"""Join segments of one class end to end, and find which chain branches off which."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from napari_vesselcrf.anatomy.disc import Disc
from napari_vesselcrf.morphometry.classes import VesselClass
from napari_vesselcrf.morphometry.graph import Graph
from napari_vesselcrf.morphometry.regions import ZONE_B, radii

SHORTEST_ARM = 0.2  # DD, radially

Chain = tuple[int, ...]  # the ends by which its segments are entered, from the disc outward


@dataclass(frozen=True, eq=False)
class Layout:
    """Where a graph's ends lie, whatever their classes."""

    graph: Graph
    remoteness: list[float]  # of each end: DD from the disc, or without one, how thin it is
    disc: Disc | None

    @classmethod
    def of(cls, graph: Graph, disc: Disc | None) -> Self:
        """With no disc, a vessel runs from its wider end."""
        if disc is None:
            return cls(graph, [-s.mask_width for s in graph.segments for _ in range(2)], None)
        tips = np.reshape([(s.points[0], s.points[-1]) for s in graph.segments], (-1, 2))
        return cls(graph, radii(tips, disc).tolist(), disc)

    def chains(self, kinds: Sequence[VesselClass]) -> tuple[list[Chain], list[int | None]]:
        """The chains, and for each the one that it branches off."""
        chains = [self._outward(arm) for chain in self._runs(kinds) for arm in self._arms(chain)]
        owner = {end // 2: index for index, chain in enumerate(chains) for end in chain}
        forks = self.graph.forks
        stems = {f.end: owner[f.stem] for f in forks if kinds[f.end // 2] == kinds[f.stem]}
        parents: list[int | None] = [None] * len(chains)
        for index, chain in enumerate(chains):
            ancestor = stems.get(chain[0])
            while ancestor is not None and ancestor != index:
                ancestor = parents[ancestor]
            if ancestor is None:  # or the two would be each other's branch
                parents[index] = stems.get(chain[0])
        return chains, parents

    def _runs(self, kinds: Sequence[VesselClass]) -> Iterator[Chain]:
        partner = {}
        for first, second, _ in self.graph.links:
            if kinds[first // 2] == kinds[second // 2]:
                partner[first], partner[second] = second, first
        for start in range(2 * len(kinds)):
            if start not in partner:
                chain = [start]
                while chain[-1] ^ 1 in partner:
                    chain.append(partner[chain[-1] ^ 1])
                if start < chain[-1] ^ 1:  # it is walked once from each end
                    yield tuple(chain)

    def _arms(self, chain: Chain) -> list[Chain]:
        """A chain that comes in to the disc and leaves again is two vessels with one stem."""
        if self.disc is None or len(chain) < 2:
            return [chain]
        reach = [self.remoteness[end] for end in (*chain, chain[-1] ^ 1)]
        turn = reach.index(nearest := min(reach))
        shorter_arm = min(max(reach[:turn], default=0), max(reach[turn:])) - nearest
        if nearest < ZONE_B.outer and shorter_arm > SHORTEST_ARM:
            return [chain[:turn], chain[turn:]]
        return [chain]

    def _outward(self, chain: Chain) -> Chain:
        if self.remoteness[chain[0]] <= self.remoteness[chain[-1] ^ 1]:
            return chain
        return tuple(end ^ 1 for end in reversed(chain))
