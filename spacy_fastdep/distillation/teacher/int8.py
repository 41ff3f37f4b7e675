"""Any transformer's linear layers in 8 bits, to label text faster on a CPU.

RoBERTa has a few inputs that dwarf the rest, which PyTorch's own quantiser can't cope with.
So each row has its own scale, and part of each input's size is moved into its weights, as
in SmoothQuant (Xiao and others, 2023).
"""

from collections.abc import Callable

import torch

from . import row_scaling


class Int8Linear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear, input_sizes: torch.Tensor) -> None:
        super().__init__()
        weights = layer.weight.detach().float()
        moved = (input_sizes.clamp(min=1e-5) / weights.abs().amax(0).clamp(min=1e-5)).sqrt()
        weights = weights * moved
        steps = weights.abs().amax(1).clamp(min=1e-10) / 127
        self.rounded = (weights / steps[:, None]).round().to(torch.int8).T.contiguous()
        bias = torch.zeros(len(steps)) if layer.bias is None else layer.bias.detach().float()
        self.input_scales, self.steps, self.offsets = (
            (1 / moved).numpy(),
            steps.numpy(),
            bias.numpy(),
        )

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.detach().float().reshape(-1, inputs.shape[-1]).contiguous().numpy()
        rounded, row_steps = row_scaling.to_bytes(rows, self.input_scales)
        sums = torch._int_mm(torch.from_numpy(rounded), self.rounded).numpy()
        outputs = row_scaling.to_floats(sums, row_steps, self.steps, self.offsets)
        return torch.from_numpy(outputs).reshape(*inputs.shape[:-1], -1)


def quantize(modules: list[torch.nn.Module], run_on_sample: Callable[[], object]) -> None:
    """Replace the linear layers that the sample passes through."""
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
