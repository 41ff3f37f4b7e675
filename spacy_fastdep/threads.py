"""One pool of threads for the process. The tasks that it runs give up the GIL."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

_Result = TypeVar("_Result")
# The pool starts a thread only when none is idle.
_MAX_THREADS = 1024

_pool: "ThreadPoolExecutor | None" = None
_pool_lock = threading.Lock()
_local = threading.local()


def share(tasks: Sequence[Callable[[], _Result]], n_threads: int) -> list[_Result]:
    """Each task's result. This thread and up to `n_threads` - 1 others claim the tasks in order."""
    global _pool
    if (n_helpers := min(n_threads, len(tasks)) - 1) < 1:
        return [task() for task in tasks]
    from concurrent.futures import Future, ThreadPoolExecutor, wait  # slow to import

    results: list[Any] = [None] * len(tasks)
    numbers, failures = iter(range(len(tasks))), list[BaseException]()

    def work() -> None:
        outer, _local.failures = getattr(_local, "failures", ()), failures
        try:
            for number in numbers:
                if not failures:
                    results[number] = tasks[number]()
        except BaseException as error:
            failures.append(error)
        finally:
            _local.failures = outer

    helpers: list[Future] = []
    try:
        with _pool_lock:
            _pool = _pool or ThreadPoolExecutor(_MAX_THREADS, "fastdep")
            helpers += (_pool.submit(work) for _ in range(n_helpers))
        work()
        for helper in helpers:
            helper.cancel() or helper.result()
    except BaseException as error:  # Ctrl-C
        failures.append(error)
        wait(helpers)
    if failures:
        raise failures[0]
    return results


def in_order(tasks: Sequence[Callable[[], _Result]], n_threads: int) -> Iterator[_Result]:
    """As `share`, but only a few results are held at a time."""
    step = 1 if n_threads == 1 else 4 * n_threads
    for first in range(0, len(tasks), step):
        yield from share(tasks[first : first + step], n_threads)


def stop_if_cancelled() -> None:
    """A long task calls this now and then, so that it ends once another of its call has failed."""
    if getattr(_local, "failures", ()):
        raise InterruptedError("the batch was cancelled")


def _close_pool() -> None:
    """A forked child would have the pool but none of its threads."""
    global _pool
    _pool_lock.acquire()
    pool, _pool = _pool, None
    if pool:
        pool.shutdown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_close_pool, after_in_parent=_pool_lock.release, after_in_child=_pool_lock.release
    )
