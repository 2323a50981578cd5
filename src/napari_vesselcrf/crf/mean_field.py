"""Mean-field inference for two labels."""

import numpy as np

from napari_vesselcrf.core.arrays import Plane
from napari_vesselcrf.crf.kernel import Kernel, runs_of

SETTLED = 3.5  # log-odds past which a belief is within 3% of certain


def mean_field(score: Plane, kernel: Kernel, weight: float, iterations: int) -> Plane:
    """Repeat  log-odds = score + weight · K tanh(log-odds / 2)."""
    beliefs = np.tanh(0.5 * score)
    grid = kernel.new_grid()
    kernel.spread(grid, kernel.everywhere, beliefs.ravel())
    # A message is about ±weight at most, so most pixels cannot change their belief.
    undecided = np.abs(score) < weight + SETTLED
    runs, half_score, beliefs = runs_of(undecided), 0.5 * score[undecided], beliefs[undecided]
    for _ in range(iterations - 1):
        updated = kernel.read(grid, runs)
        updated *= 0.5 * weight
        updated += half_score
        np.tanh(updated, out=updated)
        kernel.spread(grid, runs, np.subtract(updated, beliefs, out=beliefs))
        beliefs = updated
    log_odds = kernel.read(grid, kernel.everywhere).reshape(score.shape)
    log_odds *= weight
    log_odds += score
    return log_odds
