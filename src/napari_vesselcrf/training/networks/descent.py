"""The training loop that the networks share, with checkpoints."""

import copy
import hashlib
import math
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from napari_vesselcrf.core.threads import thread_count
from napari_vesselcrf.io.files import writing
from napari_vesselcrf.training.networks.batches import Batch
from napari_vesselcrf.training.networks.unet import UNet

SAVE_EVERY = 500  # steps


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
        self.notes: dict[str, bytes] = {}  # whatever else the caller needs after resuming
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
        """Descend up to step ``until``, and return the averaged network."""
        torch.set_num_threads(thread_count())
        # Nearly twice as fast where the processor has it, and far slower where it is emulated.
        bfloat16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        self.network.train()
        losses = []
        while self.step < until:
            self.step += 1
            batch = next(source)
            with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
                logits = self.network(batch.inputs)
            value = loss(self.network.in_style(logits.float(), batch.styles), batch.targets)
            self.network.zero_grad()
            value.backward()
            self._descend(self.rate * min(self.step / 100, 1.01 - self.step / self.steps))
            losses.append(value.item())
            if self.step % 5 == 0:
                self._update_average()
            if self.step % SAVE_EVERY == 0 or self.step == until:
                log(f"step {self.step} of {self.steps}: loss {np.mean(losses):.4f}")
                losses = []
                self.save()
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

    def save(self) -> None:
        """Write the checkpoint, if there is one."""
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
