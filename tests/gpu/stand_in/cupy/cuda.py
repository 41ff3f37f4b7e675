"""One device, and streams that hold back their copies until they are waited for."""

import threading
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
        _own.streams.append(self)

    def __exit__(self, *error):
        _own.streams.pop()

    def synchronize(self):
        with device_lock:
            while self.pending:
                self.pending.pop(0)()


class MemoryPool:
    def malloc(self, size):
        raise NotImplementedError("NumPy allocates")


@contextmanager
def using_allocator(allocator):
    _own.allocators.append(allocator)
    try:
        yield
    finally:
        _own.allocators.pop()


def check_allocator():
    """The process's own allocator may be PyTorch's, which knows only of the default stream."""
    if len(_own.streams) > 1 and not _own.allocators:
        raise RuntimeError("memory for a stream must come from a pool that knows of streams")


class _ThreadState(threading.local):
    """As in CuPy, each thread has its own current stream and allocator."""

    def __init__(self, default_stream):
        self.streams, self.allocators = [default_stream], []


_own = _ThreadState(Stream())
# The emulated device has one warp, so it does one thing at a time.
device_lock = threading.RLock()
device = SimpleNamespace(Device=Device)
runtime = SimpleNamespace(
    CUDARuntimeError=type("CUDARuntimeError", (RuntimeError,), {}),
    getDeviceCount=lambda: 1,
    getDeviceProperties=lambda number: {"name": b"stand-in", "major": 0, "minor": 0},
)


def get_current_stream():
    return _own.streams[-1]
