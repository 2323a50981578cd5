"""The convolutional network, in PyTorch."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

STYLE_MAPS = 2


class Block(nn.Module):
    """Convolution, normalisation and rectifier."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
        self.norm: nn.Module = nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        """Apply the block."""
        return functional.relu(self.norm(self.conv(x)), inplace=True)


class UNet(nn.Module):
    """A U-Net that works from half size down, and predicts 2×2 pixels at a time.

    It reads and writes fine detail for a quarter of the usual cost.
    """

    def __init__(self, inputs: int, widths: Sequence[int], outputs: int) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            nn.Sequential(Block(above, width, 3 if level else 6, stride=2), Block(width, width))
            for level, (above, width) in enumerate(pairwise([inputs, *widths]))
        )
        self.narrow = nn.ModuleList(nn.Conv2d(below, width, 1) for width, below in pairwise(widths))
        self.up = nn.ModuleList(Block(width, width) for width in widths[:-1])
        self.head = nn.Conv2d(widths[0], 4 * outputs, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        """Logits, at the input's size."""
        skips = []
        for down in self.down:
            x = down(x)
            skips.append(x)
        for level in reversed(range(len(self.up))):
            enlarged = functional.interpolate(self.narrow[level](x), scale_factor=2.0)
            x = self.up[level](skips[level] + enlarged)
        return functional.pixel_shuffle(self.head(x), 2)

    @property
    def stride(self) -> int:
        """The input's sides must be multiples of this."""
        return 2 ** len(self.down)

    def in_style(self, logits: Tensor, styles: Tensor) -> Tensor:
        """The logits as each style of labelling would have them; this network knows only one."""
        return logits


class StyledUNet(UNet):
    """Learns one output, and how each set of labels departs from it.

    A set adds its own mixture of a few shared maps, so the output need not guess the set from the
    camera. The mixtures average to nothing over ``shares``, and the maps are not exported.
    Style 0 is the output itself; the others follow in the order of ``shares``.
    """

    shares: Tensor

    def __init__(self, inputs: int, widths: Sequence[int], shares: Sequence[float]) -> None:
        super().__init__(inputs, widths, 1 + STYLE_MAPS)
        self.register_buffer("shares", torch.tensor(shares) / sum(shares))
        self.mixtures = nn.Parameter(0.3 * torch.randn(len(shares), STYLE_MAPS))

    def in_style(self, logits: Tensor, styles: Tensor) -> Tensor:
        """The logits as each style of labelling would have them."""
        mixtures = functional.pad(self.mixtures - self.shares @ self.mixtures, (0, 0, 1, 0))
        departure = (mixtures[styles, :, None, None] * logits[:, 1:]).sum(1, keepdim=True)
        return logits[:, :1] + departure
