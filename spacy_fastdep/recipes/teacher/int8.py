"""Any transformer's linear layers in 8 bits, to label text faster on a CPU.

RoBERTa has a few inputs that dwarf the rest, which PyTorch's own quantiser can't cope with.
So each row has its own scale, and part of each input's size is moved into its weights, as
in SmoothQuant (Xiao and others, 2023).
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy
import torch

from ...runtime.engine.cpu import instruction_sets
from . import avx2_linear, row_scaling

# Without VNNI, a CPU adds pairs of byte products in 16 bits, which larger weights overflow.
_GREATEST_WEIGHT = 63


class Int8Linear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear, input_sizes: torch.Tensor) -> None:
        super().__init__()
        weights = layer.weight.detach().float()
        moved = (input_sizes.clamp(min=1e-5) / weights.abs().amax(0).clamp(min=1e-5)).sqrt()
        bias = torch.zeros(len(weights)) if layer.bias is None else layer.bias.detach().float()
        is_avx2_best = instruction_sets.supported_kernels()[0] == "avx2"
        is_ours = is_avx2_best and avx2_linear.fits(*weights.shape)
        product = _Avx2Product if is_ours else _OneDnnProduct
        self.product = product(weights * moved, (1 / moved).numpy(), bias.numpy())

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.detach().float().reshape(-1, inputs.shape[-1]).contiguous().numpy()
        return self.product(rows).reshape(*inputs.shape[:-1], -1)


class _Avx2Product:
    def __init__(self, weights: torch.Tensor, scales: numpy.ndarray, bias: numpy.ndarray) -> None:
        self.linear, self.n_out = avx2_linear.Linear(weights.numpy(), scales, bias), len(bias)

    def __call__(self, rows: numpy.ndarray) -> torch.Tensor:
        outputs, n_threads = torch.empty(len(rows), self.n_out), torch.get_num_threads()
        first, *others = zip(
            *(numpy.array_split(array, n_threads) for array in (rows, outputs.numpy())), strict=True
        )
        with ThreadPoolExecutor(n_threads) as pool:
            started = [pool.submit(self.linear, *part) for part in others]
            self.linear(*first)
        for task in started:
            task.result()
        return outputs


class _OneDnnProduct:
    def __init__(self, weights: torch.Tensor, scales: numpy.ndarray, bias: numpy.ndarray) -> None:
        self.steps = weights.abs().amax(1).clamp(min=1e-10) / _GREATEST_WEIGHT
        self.zero_points = torch.zeros(len(self.steps), dtype=torch.long)
        rounded = (weights / self.steps[:, None]).round().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self.input_scales, self.offsets = scales, bias

    def __call__(self, rows: numpy.ndarray) -> torch.Tensor:
        rounded, row_steps = row_scaling.to_bytes(rows, self.input_scales)
        # `torch._int_mm` is simpler, but without AVX-512 it is far slower than floats.
        outputs: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            *(torch.from_numpy(rounded), 1.0, 128),
            *(self.packed, self.steps, self.zero_points, None),
            *(1.0, 0, torch.float32, "none", [], ""),
        )
        row_scaling.rescale(outputs.numpy(), row_steps, self.offsets)
        return outputs


def quantize(modules: list[torch.nn.Module], run_on_sample: Callable[[], object]) -> None:
    """Replace the linear layers that the sample passes through, if PyTorch has oneDNN."""
    if not torch.backends.mkldnn.is_available():
        return
    sizes: dict[torch.nn.Module, torch.Tensor] = {}

    def measure(layer: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
        found = inputs[0].detach().float().abs().flatten(0, -2).amax(0)
        sizes[layer] = torch.maximum(sizes.get(layer, found), found)

    places = [
        (parent, name, layer)
        for module in modules
        for parent in module.modules()
        for name, layer in parent.named_children()
        if isinstance(layer, torch.nn.Linear)
    ]
    hooks = [layer.register_forward_pre_hook(measure) for _, _, layer in places]
    run_on_sample()
    for hook in hooks:
        hook.remove()
    for parent, name, layer in places:
        if layer in sizes:
            setattr(parent, name, Int8Linear(layer, sizes[layer]))
