"""The CPU or a GPU, and the engine for it. A `gpu_id` of -1 is the CPU."""

from ..errors import UserError
from .engine.arrays import Engine
from .engine.cpu.runner import CpuEngine

# Before this release, CuPy could not copy from the device without waiting.
_MIN_CUPY = 13


def engine_for(cpu: CpuEngine, gpu_id: int) -> Engine:
    if gpu_id < 0:
        return cpu
    require_device(gpu_id)
    from .engine.cuda.runner import GpuEngine

    return GpuEngine(cpu, gpu_id)


def require_device(gpu_id: int) -> None:
    try:
        count = len(gpu_names())
    except UserError as error:
        raise UserError(f"cannot use GPU {gpu_id}: {error}") from None
    if gpu_id >= count:
        raise UserError(f"there is no GPU {gpu_id}: the last one here is GPU {count - 1}")


def gpu_names() -> list[str]:
    """At least one, or else an error that says why there is none."""
    try:
        import cupy

        runtime = cupy.cuda.runtime
        found = [runtime.getDeviceProperties(n) for n in range(runtime.getDeviceCount())]
        import cupy.cublas
    except Exception as error:  # CUDA's own errors have no class without CuPy
        if isinstance(error, ModuleNotFoundError) and error.name == "cupy":
            cause = "CuPy is not installed (the extras cuda12x and cuda13x bring it)"
        else:
            # CuPy puts the cause last, in a frame of equals signs.
            last_line = str(error).strip("=\n ").rpartition("\n")[2].strip()
            cause = f"CuPy cannot start ({last_line})"
        raise UserError(cause) from None
    if int(cupy.__version__.partition(".")[0]) < _MIN_CUPY:
        raise UserError(f"fast_dep needs CuPy {_MIN_CUPY} or later, not {cupy.__version__}")
    if not found:
        raise UserError("CuPy finds no device")
    return [f"{one['name'].decode()} (sm_{one['major']}{one['minor']})" for one in found]
