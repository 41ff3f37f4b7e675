"""One device, and streams that hold back their copies until they are waited for."""

from contextlib import AbstractContextManager, contextmanager
from types import SimpleNamespace


class Device(AbstractContextManager):
    def __init__(self, number=0):
        self.id = number

    def use(self):
        if self.id:
            raise runtime.CUDARuntimeError("invalid device ordinal")

    def __exit__(self, *error):
        return False


class Stream:
    def __init__(self, non_blocking=False):
        self.pending = []

    def __enter__(self):
        _current.append(self)

    def __exit__(self, *error):
        _current.pop()

    def synchronize(self):
        while self.pending:
            self.pending.pop(0)()


class MemoryPool:
    def malloc(self, size):
        raise NotImplementedError("NumPy allocates")


@contextmanager
def using_allocator(allocator):
    _allocators.append(allocator)
    try:
        yield
    finally:
        _allocators.pop()


def check_allocator():
    """The process's own allocator may be PyTorch's, which knows only of the default stream."""
    if len(_current) > 1 and not _allocators:
        raise RuntimeError("memory for a stream must come from a pool that knows of streams")


_current, _allocators = [Stream()], []
device = SimpleNamespace(Device=Device)
runtime = SimpleNamespace(
    CUDARuntimeError=type("CUDARuntimeError", (RuntimeError,), {}),
    getDeviceCount=lambda: 1,
    getDeviceProperties=lambda number: {"name": b"stand-in", "major": 0, "minor": 0},
)


def get_current_stream():
    return _current[-1]
