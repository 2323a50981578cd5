"""Run a convolutional network stored as ONNX."""

import os
from functools import cache, lru_cache
from typing import Any

import numpy as np

from napari_vesselcrf.core.arrays import Array
from napari_vesselcrf.core.threads import thread_count


@cache
def _runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import; nothing may leave the machine
    import onnxruntime as ort

    ort.disable_telemetry_events()
    # The networks run in turn, so one pool of memory serves them all.
    pool = ort.OrtMemoryInfo(
        "Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT
    )
    ort.create_and_register_allocator(pool, ort.OrtArenaCfg({}))
    return ort


@lru_cache(maxsize=8)
def _session(graph: bytes, threads: int) -> Any:
    onnxruntime = _runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # a plan for each picture size only holds more memory
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.use_env_allocators", "1")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def description(graph: bytes) -> str:
    """The JSON settings that an ONNX file carries."""
    return _session(graph, thread_count()).get_modelmeta().custom_metadata_map.get("vesselcrf", "")


def run(graph: bytes, channels: Array, stride: int, border: int = 0) -> Array:
    """Logits (outputs, height, width) for (inputs, height, width).

    The network sees ``border`` empty pixels all round, and more to fill its ``stride``.
    """
    _, height, width = channels.shape
    margins = [(border, border + -(side + 2 * border) % stride) for side in (height, width)]
    padded = np.pad(channels, [(0, 0), *margins])
    logits = _session(graph, thread_count()).run(None, {"image": padded[None]})[0]
    return logits[0, :, border : border + height, border : border + width]
