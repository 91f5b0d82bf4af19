"""Handing back memory between the stages of a large market's run."""

import ctypes
import gc
import sys

import pyarrow


def release() -> None:
    """Each allocator keeps what a stage has freed, and the next stage may well use another."""
    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
