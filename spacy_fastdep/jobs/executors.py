"""Where tasks run: in this process, in several, or on Dask."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

from ..errors import UserError

Tag = TypeVar("Tag")
# Tasks given out for each worker, so that none waits while the first is collected.
_BACKLOG = 4
_RUN_AGAIN = "Run the same command again to go on"


class Workers:
    def __init__(
        self,
        executor: Executor | None = None,
        count: Callable[[], int] = int,
        is_local: bool = True,
    ) -> None:
        self.executor, self.count, self.is_local = executor, count, is_local

    def submit(self, task: Callable[[], Any]) -> Future:
        return self.executor.submit(_call, task) if self.executor else done(task())

    def results(self, tasks: Iterable[Callable[[], Any]]) -> Iterator[Any]:
        """For quick tasks, whose results give the workers more to do."""
        futures = ((None, self.submit(task)) for task in tasks)
        return (result for _, result in self.in_order(futures))

    def in_order(self, futures: Iterable[tuple[Tag, Future]]) -> Iterator[tuple[Tag, Any]]:
        """Each result in turn, drawing on `futures` only far enough to keep the workers busy."""
        waiting: deque[tuple[Tag, Future]] = deque()
        for pair in futures:
            waiting.append(pair)
            while waiting and (waiting[0][1].done() or len(waiting) > _BACKLOG * self.count()):
                tag, future = waiting.popleft()
                yield tag, future.result()
        for tag, future in waiting:
            yield tag, future.result()


def _call(task: Callable[[], Any]) -> Any:
    # Dask looks inside arguments for tasks of its own, and a closed callable hides them.
    return task()


def done(result: Any) -> Future:
    future: Future = Future()
    future.set_result(result)
    return future


def workers(
    processes: int, scheduler: str | None, on_gpu: bool, report: Callable[[str], None]
) -> AbstractContextManager[Workers]:
    if scheduler:
        return _on_dask(scheduler, report)
    return _in_processes(processes, on_gpu) if processes > 1 else nullcontext(Workers())


@contextmanager
def _in_processes(count: int, on_gpu: bool) -> Iterator[Workers]:
    # Imported here, as most runs need neither and both are slow to import.
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # Forked workers share the loaded model. They start now, before any thread or lock exists.
    # CUDA doesn't survive a fork.
    can_fork = sys.platform == "linux" and not on_gpu
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    pool = ProcessPoolExecutor(count, context, initializer=_follow_parent)
    try:
        pool.submit(int).result()
        yield Workers(pool, lambda: count)
    except BrokenProcessPool:
        raise UserError(f"a worker died, perhaps for lack of memory. {_RUN_AGAIN}") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even by `kill -9`."""
    import multiprocessing.connection

    def watch() -> None:
        multiprocessing.connection.wait([multiprocessing.parent_process().sentinel])  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _on_dask(address: str, report: Callable[[str], None]) -> Iterator[Workers]:
    try:
        import distributed
    except ImportError:
        raise UserError("--scheduler needs Dask: install the `dask` extra") from None
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"cannot reach the Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            report("The scheduler has no workers yet: waiting for one.")
        executor = client.get_executor(pure=False)
        try:
            yield Workers(executor, lambda: max(sum(client.nthreads().values()), 1), is_local=False)
        except (
            distributed.KilledWorker,
            distributed.CancelledError,
            distributed.comm.CommClosedError,
        ) as error:
            raise UserError(f"the Dask cluster lost the job ({error}). {_RUN_AGAIN}") from None
        except ImportError as error:
            raise UserError(f"each Dask worker needs spacy-fastdep installed: {error}") from None
        finally:
            executor.shutdown(wait=False)
