"""A network's way to and from ONNX."""

import copy
import io
import warnings

import onnx
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from napari_vesselcrf.training.networks.unet import Block, UNet

FEWEST_FAST_OUTPUTS = 16
FIRST_KERNEL = "down.0.0.conv.weight"


def folded(network: UNet) -> UNet:
    """A copy with batch normalisation merged into the convolutions."""
    network = copy.deepcopy(network).eval()
    for block in network.modules():
        if isinstance(block, Block) and isinstance(block.norm, nn.BatchNorm2d):
            block.conv, block.norm = fuse_conv_bn_eval(block.conv, block.norm), nn.Identity()
    return network


def to_onnx(network: UNet, outputs: int) -> bytes:
    """The first ``outputs`` of the network."""
    network = folded(network).to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    inputs = network.get_parameter(FIRST_KERNEL).shape[1]
    _widen_the_ends(network, 4 * outputs)
    stream = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # the tracing exporter keeps the weights' names
        torch.onnx.export(
            network,
            (torch.zeros(1, inputs, network.stride, network.stride),),
            stream,  # type: ignore[arg-type]
            dynamo=False,
            input_names=["image"],
            output_names=["logits"],
            dynamic_axes={"image": {2: "height", 3: "width"}},
        )
    return stream.getvalue()


def _widen_the_ends(network: UNet, kept: int) -> None:
    """The same sums, with more channels in the first layer and in the last.

    With few channels, onnxruntime's 8-bit convolution is slower, and needs four times the memory.
    """
    first = network.get_submodule(FIRST_KERNEL.removesuffix(".weight"))
    assert isinstance(first, nn.Conv2d)
    first.weight.data = functional.pixel_unshuffle(first.weight.data, 2)
    first.stride = first.padding = (1, 1)
    first.register_forward_pre_hook(lambda _, given: functional.pixel_unshuffle(given[0], 2))
    for weights in network.head.parameters():
        padding = weights.new_zeros(max(0, FEWEST_FAST_OUTPUTS - kept), *weights.shape[1:])
        weights.data = torch.cat([weights.data[:kept], padding])
    network.head.register_forward_hook(lambda _, __, logits: logits[:, :kept])


def described(graph: bytes, description: str) -> bytes:
    """The same graph with ``description`` in its metadata."""
    model = onnx.load_from_string(graph)
    onnx.helper.set_model_props(model, {"vesselcrf": description})
    return model.SerializeToString()


def from_onnx(graph: bytes) -> UNet:
    """The folded network, which is also the right form for fine-tuning on few photographs."""
    weights = {
        tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in onnx.load_from_string(graph).graph.initializer
        if tensor.name.endswith((".weight", ".bias"))
    }
    if weights[FIRST_KERNEL].shape[-1] == 3:  # it was widened
        weights[FIRST_KERNEL] = functional.pixel_shuffle(weights[FIRST_KERNEL], 2)
    levels = sum(name.endswith(".0.conv.weight") and name.startswith("down") for name in weights)
    entries = [weights[f"down.{level}.0.conv.weight"].shape for level in range(levels)]
    outputs = len(weights["head.bias"]) // 4
    network = folded(UNet(entries[0][1], [shape[0] for shape in entries], outputs))
    network.load_state_dict(weights)
    return network.requires_grad_()
