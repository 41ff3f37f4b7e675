"""The CPU or a GPU: choosing one, and the engine that suits a model's."""

from typing import Any

from thinc import compat
from thinc.api import CupyOps, Ops, get_current_ops, require_cpu, require_gpu, to_numpy

from ..engine.arrays import Engine
from ..engine.cpu.runner import CpuEngine
from ..engine.tables import Tables
from ..errors import UserError

# Before this release, CuPy could not copy from the device without waiting.
_MIN_CUPY = 13


def engine_for(ops: Ops, tables: Tables) -> Engine:
    if not isinstance(ops, CupyOps):
        return CpuEngine(tables)
    if compat.cupy_version.major < _MIN_CUPY:
        raise UserError(f"fast_dep needs CuPy {_MIN_CUPY} or later, not {compat.cupy_version}")
    from ..engine.cuda.runner import GpuEngine

    return GpuEngine(tables)


def moved(ops: Ops, array: Any) -> Any:
    return ops.xp.asarray(array) if isinstance(ops, CupyOps) else to_numpy(array)


def select_device(gpu_id: int) -> None:
    """For the models that this thread builds from now on. -1 is the CPU."""
    if gpu_id < 0:
        if isinstance(get_current_ops(), CupyOps):
            require_cpu()
        return
    if not (count := _count_gpus()):
        raise UserError(f"cannot use GPU {gpu_id}: {why_no_gpu()}")
    if gpu_id >= count:
        raise UserError(f"there is no GPU {gpu_id}: the last one here is GPU {count - 1}")
    require_gpu(gpu_id)


def gpu_names() -> list[str]:
    found = (compat.cupy.cuda.runtime.getDeviceProperties(n) for n in range(_count_gpus()))
    return [f"{one['name'].decode()} (sm_{one['major']}{one['minor']})" for one in found]


def why_no_gpu() -> str:
    """Thinc keeps the cause to itself."""
    try:
        import cupy

        cupy.cuda.runtime.getDeviceCount()
        import cupy.cublas
    except Exception as error:  # CUDA's own errors have no class without CuPy
        if isinstance(error, ModuleNotFoundError) and error.name == "cupy":
            return "CuPy is not installed (the extras cuda12x and cuda13x bring it)"
        # CuPy puts the cause last, in a frame of equals signs.
        cause = str(error).strip("=\n ").rpartition("\n")[2].strip()
        return f"CuPy cannot start ({cause})"
    return "CuPy finds no device"


def _count_gpus() -> int:
    return compat.cupy.cuda.runtime.getDeviceCount() if compat.has_cupy_gpu else 0
