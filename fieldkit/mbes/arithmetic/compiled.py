"""How the kernels are compiled, and how work is shared among the cores."""

import ctypes
import hashlib
import importlib.util
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from numpy.typing import NDArray

from fieldkit.folders import cache_folder
from fieldkit.progress import Progress

# numba needs the Visual C++ runtime, which Python does not install. scikit-learn's wheel brings a copy.
if sys.platform == "win32" and (_sklearn := importlib.util.find_spec("sklearn")) and _sklearn.origin:
    for _runtime in Path(_sklearn.origin).parent.glob(".libs/msvcp140.dll"):
        ctypes.WinDLL(str(_runtime))

import numba
from numba.core.cgutils import ir
from numba.extending import intrinsic

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])
Job = TypeVar("Job")
Result = TypeVar("Result")


@cache
def _kernel_cache() -> Path:
    """A folder for these very sources. numba alone would not notice an edit to a function in another file."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return cache_folder() / "kernels" / hashlib.sha256(sources).hexdigest()[:16]


def _compiled(function: F, *, fastmath: bool | set[str]) -> F:
    """numba's own choice of cache is inside the installed package, where pip would leave it behind."""
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_kernel_cache())
    try:
        return numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=fastmath)(function)  # type: ignore[no-any-return]
    finally:
        numba.config.CACHE_DIR = usual


def kernel(function: F) -> F:
    """Compiled once and cached on disk. It releases the interpreter's lock, so threads run it side by side."""
    return _compiled(function, fastmath={"contract"})


def finite_kernel(function: F) -> F:
    """A kernel that never meets NaN or infinity, whose sums may therefore be taken several at a time."""
    return _compiled(function, fastmath=True)


def inlined(function: F) -> F:
    """A step of a kernel. A call would stop the compiler from working on several soundings at once."""
    return numba.njit(inline="always", error_model="numpy")(function)  # type: ignore[no-any-return]


def _instruction(name: str) -> Callable[[float, float], float]:
    def typed(typing_context: Any, a: Any, b: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            double = arguments[0].type
            function = builder.module.declare_intrinsic(name, [double], ir.FunctionType(double, [double, double]))
            return builder.call(function, arguments)

        return numba.float64(numba.float64, numba.float64), emit

    return intrinsic(typed)  # type: ignore[no-any-return]


# numba's own min and max keep a loop over neighbours from taking several at a time.
lower, higher = _instruction("llvm.minnum"), _instruction("llvm.maxnum")


def on_all_cores(
    work: Callable[[Job], Result], jobs: Sequence[Job], threads: int | None = None, progress: Progress | None = None
) -> list[Result]:
    pool, results = ThreadPoolExecutor(threads or os.cpu_count()), []
    try:
        for result in pool.map(work, jobs):
            results.append(result)
            if progress:
                progress(len(results), len(jobs))
    finally:
        pool.shutdown(cancel_futures=True)  # Ctrl+C waits only for the jobs in hand
    return results
