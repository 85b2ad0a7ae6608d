"""Share the cores among workers, each of whose libraries would otherwise start a thread on every core."""

import os

from hpst_desktop.data.chunks import usable_cores

_VARIABLES = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS", "POLARS_MAX_THREADS", "VTK_SMP_MAX_THREADS",
)  # fmt: skip


def share_of_cores(workers: int) -> int:
    share, asked = max(usable_cores() // workers, 1), os.environ.get("OMP_NUM_THREADS", "")
    return min(share, int(asked)) if asked.isdecimal() and int(asked) else share


def limit_threads(count: int) -> None:
    """For the rest of this process's life."""
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

    os.environ.update(dict.fromkeys(_VARIABLES, str(count)))  # for the libraries that are not loaded yet
    threadpool_limits(count)
    os.cpu_count = lambda: count  # SciPy's k-d trees ask nothing else
