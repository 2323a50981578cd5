"""Make a network run in 8-bit integers, which most processors do nearly twice as fast."""

import logging
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.training.networks.layout import with_block_copies


class _Inputs(CalibrationDataReader):
    def __init__(self, batches: Iterable[Array]) -> None:
        self._inputs = (np.ascontiguousarray(one[None]) for batch in batches for one in batch)

    def get_next(self) -> dict[str, Array] | None:
        return next(({"image": one} for one in self._inputs), None)


def quantised(graph: bytes, batches: Iterable[Array]) -> bytes:
    """With ranges taken from typical inputs. The weights stay whole in it, for fine-tuning."""
    logging.disable(logging.WARNING)  # it advises a step that folded networks do not need
    try:
        with TemporaryDirectory() as folder:
            quantize_static(
                onnx.load_from_string(graph),
                path := Path(folder) / "quantised.onnx",
                _Inputs(batches),
                per_channel=True,
                reduce_range=True,  # or sums overflow on processors without VNNI
                activation_type=QuantType.QUInt8,
                extra_options={"AddQDQPairToWeight": True, "QuantizeBias": False},
            )
            return with_block_copies(path.read_bytes())
    finally:
        logging.disable(logging.NOTSET)
