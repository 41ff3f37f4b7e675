"""Thinc's choice of device."""

import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from thinc.api import (
    CupyOps,
    Ops,
    get_current_ops,
    require_cpu,
    require_gpu,
    set_current_ops,
    to_numpy,
)

from ..errors import UserError
from ..runtime.devices import require_device


def moved(ops: Ops, array: Any) -> Any:
    return ops.xp.asarray(array) if isinstance(ops, CupyOps) else to_numpy(array)


def gpu_id_of(ops: Ops) -> int:
    return ops.xp.cuda.Device().id if isinstance(ops, CupyOps) else -1


def select_device(gpu_id: int) -> None:
    """For the models that this thread builds from now on. -1 is the CPU."""
    if gpu_id >= 0:
        require_device(gpu_id)
        require_gpu(gpu_id)
    elif isinstance(get_current_ops(), CupyOps):
        require_cpu()


@contextmanager
def on_device(gpu_id: int) -> Iterator[None]:
    """The same for a while, leaving the caller's own choice as it was."""
    before = get_current_ops()
    try:
        select_device(gpu_id)
        yield
    finally:
        set_current_ops(before)


def on_same_device(gpu_id: int) -> AbstractContextManager:
    """For a model that was pickled there. A new process knows nothing of its parent's choice."""
    if gpu_id < 0 or isinstance(get_current_ops(), CupyOps):
        return nullcontext()
    try:
        require_device(gpu_id)
    except UserError as error:
        warnings.warn(f"fast_dep will parse on the CPU: {error}", stacklevel=2)
        return nullcontext()
    return on_device(gpu_id)
