"""The training loop that both networks share, with checkpoints."""

import copy
import hashlib
import math
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.threads import thread_count
from napari_vesselcrf.io.files import writing
from napari_vesselcrf.training.unet import UNet

Batch = tuple[Tensor, Tensor]
Scene = tuple[Array, Array]  # network input and targets, each (channels, side, side)
PATCH = 192
BATCH = 6


def batches(rng: Generator, new_scene: Callable[[], Scene], reuse: int) -> Iterator[Batch]:
    """Patches from a rolling pool of scenes, because augmenting costs more than cropping."""
    pool = [new_scene() for _ in range(BATCH)]
    while True:
        for _ in range(max(1, BATCH // reuse)):
            pool = [*pool[-79:], new_scene()]
        for _ in range(max(1, reuse // BATCH)):
            patches = [_patch(rng, pool[index]) for index in rng.integers(len(pool), size=BATCH)]
            images, targets = (torch.from_numpy(np.stack(p)) for p in zip(*patches, strict=True))
            yield images.contiguous(memory_format=torch.channels_last), targets


def _patch(rng: Generator, scene: Scene) -> Scene:
    for _ in range(10):
        top, left = rng.integers(scene[0].shape[1] - PATCH + 1, size=2)
        image, targets = (part[:, top : top + PATCH, left : left + PATCH] for part in scene)
        if np.count_nonzero(image[1, ::16, ::16]) > 40:  # zero is outside the field
            break
    if rng.random() < 0.5:
        image, targets = image[..., ::-1], targets[..., ::-1]
    if rng.random() < 0.5:
        image, targets = image[:, ::-1], targets[:, ::-1]
    return image * np.float32(np.exp(rng.normal(0, 0.12))), targets


def checkpoint_for(out: Path, recipe: object) -> Path:
    """A name that only a run with the same data and settings will resume from."""
    digest = hashlib.sha256(repr(recipe).encode()).hexdigest()[:8]
    return out.with_name(f"{out.stem}.{digest}.checkpoint")


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Push every singular value towards 1, by the Newton–Schulz steps of the Muon optimiser."""
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x


class Descent:
    """Muon for the inner convolutions and AdamW for the rest, with averaged weights.

    torch.optim.Muon takes no convolutions, and works in a number format that CPUs emulate.
    """

    def __init__(self, network: UNet, steps: int, rate: float, checkpoint: Path | None) -> None:
        self.network = network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.average = copy.deepcopy(self.network)
        self.kernels = [p for p in network.parameters() if p.ndim == 4][1:-1]
        self.momenta = [torch.zeros_like(kernel) for kernel in self.kernels]
        rest = [p for p in network.parameters() if all(p is not k for k in self.kernels)]
        self.optimiser = torch.optim.AdamW(rest, weight_decay=0, fused=True)
        self.steps, self.rate, self.checkpoint, self.step = steps, rate, checkpoint, 0
        self.notes: dict[str, str] = {}  # whatever else the caller needs after resuming
        if checkpoint is not None and checkpoint.exists():
            state = torch.load(checkpoint, weights_only=True)
            self.network.load_state_dict(state["network"])
            self.average.load_state_dict(state["average"])
            self.optimiser.load_state_dict(state["optimiser"])
            self.step, self.notes, self.momenta = state["step"], state["notes"], state["momenta"]

    def run(
        self,
        until: int,
        source: Iterator[Batch],
        loss: Callable[[Tensor, Tensor], Tensor],
        log: Callable[[str], None],
    ) -> UNet:
        torch.set_num_threads(thread_count())
        self.network.train()
        losses = []
        while self.step < until:
            self.step += 1
            images, targets = next(source)
            value = loss(self.network(images), targets)
            self.network.zero_grad()
            value.backward()
            self._descend(self.rate * min(self.step / 100, 1.01 - self.step / self.steps))
            losses.append(value.item())
            if self.step % 5 == 0:
                self._update_average()
            if self.step % 500 == 0 or self.step == until:
                log(f"step {self.step} of {self.steps}: loss {np.mean(losses):.4f}")
                losses = []
                self._save()
        return self.average

    @torch.no_grad()
    def _descend(self, rate: float) -> None:
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.optimiser.param_groups[0]["lr"] = rate
        self.optimiser.step()
        for kernel, momentum in zip(self.kernels, self.momenta, strict=True):
            assert kernel.grad is not None
            ahead = kernel.grad.lerp(momentum.lerp_(kernel.grad, 0.07), 0.93).flatten(1)
            size = 0.2 * math.sqrt(ahead.shape[1])  # matches the size of an AdamW step
            kernel.mul_(1 - rate * 0.05).sub_(
                _orthogonalised(ahead).view(kernel.shape), alpha=rate * size
            )

    def _update_average(self) -> None:
        share = min(1.0, max(0.01, 100 / self.step))
        means, latest = self.average.state_dict().values(), self.network.state_dict().values()
        for mean, value in zip(means, latest, strict=True):
            if mean.is_floating_point():
                mean.lerp_(value, share)

    def _save(self) -> None:
        if self.checkpoint is None:
            return
        state = {
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "step": self.step,
            "notes": self.notes,
            "momenta": self.momenta,
        }
        with writing(self.checkpoint) as stream:
            torch.save(state, stream)
