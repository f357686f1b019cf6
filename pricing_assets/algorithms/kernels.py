"""Compiling hot loops with numba, with a cache that is never stale.

numba checks only a kernel's own file, although it compiles callees and constants from other files
into it. Here the cache is named for all the source in the kernel's folder, so keep a kernel's
callees and constants in that folder.
"""

import hashlib
import inspect
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`numba.njit` with these options, cached, and free to run on several threads."""

    def compile_on_first_call(function: Function) -> Function:
        usual = numba.config.CACHE_DIR  # type: ignore[attr-defined]
        folder = _cache_folder(Path(inspect.getfile(function)).parent, usual)
        # numba reads this when it decorates, so other packages' kernels are not affected.
        numba.config.CACHE_DIR = folder  # type: ignore[attr-defined]
        try:
            return cast(Function, numba.njit(cache=bool(folder), nogil=True, **options)(function))
        finally:
            numba.config.CACHE_DIR = usual  # type: ignore[attr-defined]

    return compile_on_first_call


@cache
def _cache_folder(source: Path, chosen: str) -> str:
    """Empty where nothing can be written: the kernels then compile in every process."""
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in sorted(source.glob("*.py"))))
    root = Path(chosen) if chosen else platformdirs.user_cache_path("pricing-assets")
    folder = root / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return ""
    return str(folder) if os.access(folder, os.W_OK) else ""
