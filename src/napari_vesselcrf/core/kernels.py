"""Compile our numba kernels."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable)


def kernel(function: Function) -> Function:
    """Make a serial kernel that releases the GIL, and is cached on disk wherever that can be."""
    try:
        return cast(Function, numba.njit(nogil=True, fastmath=True, cache=True)(function))
    except RuntimeError:  # neither the installation nor the home folder can be written to
        return cast(Function, numba.njit(nogil=True, fastmath=True)(function))
