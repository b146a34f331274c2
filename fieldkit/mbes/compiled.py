"""How the kernels are compiled, and how work is shared among the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numba
from numba.core.cgutils import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from fieldkit.progress import Progress

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])
Job = TypeVar("Job")
Result = TypeVar("Result")


def kernel(function: F) -> F:
    """Compiled once and cached on disk. It releases the interpreter's lock, so threads run it side by side."""
    return numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})(function)  # type: ignore[no-any-return]


def finite_kernel(function: F) -> F:
    """A kernel that never meets NaN or infinity, whose sums may therefore be taken several at a time."""
    return numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=True)(function)  # type: ignore[no-any-return]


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
