"""Compile our numba kernels."""

from collections.abc import Callable

import numba


def kernel(function: Callable[..., None]) -> Callable[..., None]:
    """Make a serial kernel that releases the GIL, and is cached on disk wherever that can be."""
    try:
        return numba.njit(nogil=True, fastmath=True, cache=True)(function)
    except RuntimeError:  # neither the installation nor the home folder can be written to
        return numba.njit(nogil=True, fastmath=True)(function)
