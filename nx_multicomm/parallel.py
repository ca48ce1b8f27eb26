"""Independent jobs, which `joblib.parallel_config` can send to processes or to a Dask cluster."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from .jit import map_on_threads, thread_count
from .progress import progress

R = TypeVar("R")


def worker_count() -> int:
    """How many jobs the joblib backend that the user chose runs at once: 1 if there is none."""
    # Nobody has chosen a backend without importing joblib.
    joblib = sys.modules.get("joblib")
    return joblib.effective_n_jobs(None) if joblib else 1


def spread(
    function: Callable[..., R],
    jobs: Sequence[tuple[Any, ...]],
    description: str,
    *,
    threads: bool = False,
) -> list[R]:
    """`function(*job)` for each job, in order. A job that draws numbers brings its own generator.

    Without a joblib backend the jobs run here: one after another, or on `threads` if they
    release the GIL and do not use all the cores themselves.
    """
    if len(jobs) > 1 and worker_count() > 1:
        from joblib import Parallel, delayed

        calls = (delayed(function)(*job) for job in progress(jobs, description))
        return list(Parallel(prefer="threads")(calls))
    step = 4 * thread_count() if threads else 1
    results: list[R] = []
    for start in progress(range(0, len(jobs), step), description):
        results += map_on_threads(lambda job: function(*job), jobs[start : start + step])
    return results
