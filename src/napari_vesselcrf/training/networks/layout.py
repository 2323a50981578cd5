"""Swap the steps of an 8-bit graph that onnxruntime does byte by byte for copies of whole blocks.

The outputs stay the same to the bit.
"""

import onnx
from onnx.parser import parse_node

# Doubles each pixel and each row, with the channels last, as the convolutions have them.
_ENLARGE = """
    "{out}_last" = Transpose <perm = [0, 2, 3, 1]> ("{given}")
    "{out}_sides" = Shape ("{out}_last")
    "{out}_growth" = Constant <value_ints = [1, 2, 2, 1]> ()
    "{out}_shape" = Mul ("{out}_sides", "{out}_growth")
    "{out}_wide" = Concat <axis = 3> ("{out}_last", "{out}_last")
    "{out}_rows" = Flatten <axis = 2> ("{out}_wide")
    "{out}_high" = Concat <axis = 1> ("{out}_rows", "{out}_rows")
    "{out}_large" = Reshape ("{out}_high", "{out}_shape")
    "{out}" = Transpose <perm = [0, 3, 1, 2]> ("{out}_large")
"""
# Moves one axis at a time. The Reshape between keeps the two moves from being merged again.
_UNSHUFFLE = """
    "{out}_rows" = Transpose <perm = [0, 1, 3, 2, 4, 5]> ("{given}")
    "{out}_merging" = Constant <value_ints = [0, 0, 0, -1, 2]> ()
    "{out}_pairs" = Reshape ("{out}_rows", "{out}_merging")
    "{out}_columns" = Transpose <perm = [0, 1, 2, 4, 3]> ("{out}_pairs")
    "{out}_sides" = Shape <start = 3, end = 5> ("{out}_rows")
    "{out}_front" = Constant <value_ints = [0, 0, 0, 0]> ()
    "{out}_shape" = Concat <axis = 0> ("{out}_front", "{out}_sides")
    "{out}" = Reshape ("{out}_columns", "{out}_shape")
"""


def with_block_copies(graph: bytes) -> bytes:
    """For a quantised U-Net, whose only Transpose gathers the input's 2×2 pixels."""
    model = onnx.load_from_string(graph)
    nodes = list(model.graph.node)
    makers = {node.output[0]: node for node in nodes}
    rewritten = []
    for node in nodes:
        before = makers.get(node.input[0]) if node.input else None
        if node.op_type == "Transpose":
            rewritten += _steps(_UNSHUFFLE, node.input[0], node.output[0])
        elif before and before.op_type == "Resize":  # and so this node quantises it again
            rewritten += _steps(_ENLARGE, makers[before.input[0]].input[0], node.output[0])
        elif node.op_type != "Resize":
            rewritten.append(node)
    del model.graph.node[:]
    model.graph.node.extend(rewritten)
    return model.SerializeToString()


def _steps(recipe: str, given: str, out: str) -> list[onnx.NodeProto]:
    return [parse_node(line) for line in recipe.format(given=given, out=out).strip().splitlines()]
