"""Compiles kernels with numba and keeps them on disk.

numba's own cache needs a writable folder and notices only changes to a kernel's own file. This one
also works read-only, and is keyed by all the source in the kernel's folder. So a kernel may call kernels
and use constants from its own folder, and from no other.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import caching

Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_FOLDER = Path(os.environ.get("GLITCHWATCH_KERNEL_CACHE") or platformdirs.user_cache_dir("glitchwatch"))


@cache
def _source_digest(folder: Path) -> str:
    sources = [Path(__file__), *sorted(folder.glob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


class _Locator(caching.InTreeCacheLocator):  # type: ignore[misc]
    def get_source_stamp(self) -> str:
        return _source_digest(Path(self._py_file).parent)

    def get_cache_path(self) -> str:
        return str(CACHE_FOLDER / f"{Path(self._py_file).parent.name}-{self.get_source_stamp()}")

    def ensure_cache_path(self) -> None:
        with suppress(OSError):
            super().ensure_cache_path()


class _Entries(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Entries

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def kernel(function: Function, allocates: bool = True) -> Function:
    """Compile a function that Python calls. It releases the GIL, and divides by zero as numpy does."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", _nrt=allocates)(function)
    dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates and returns no array, and so does without reference counting, as a `step` does."""
    return kernel(function, allocates=False)


def step(function: Function, inlined: bool = False) -> Function:
    """Compile a function that only kernels call and that allocates no array.

    It does without reference counting, which otherwise costs two atomic operations an array a call.
    """
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": inlined}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def inlined_step(function: Function) -> Function:
    """A step of the loop over events, whose many arrays would cost more to pass than it does to run.

    Inlining all steps would gain another tenth, and make compiling half as long again.
    """
    return step(function, inlined=True)
