"""A PyTorch module in training, as plain arrays."""

from typing import Any

import torch


def state_of(module: torch.nn.Module, optimizer: torch.optim.Optimizer | None) -> dict[str, Any]:
    """Frozen weights are left out, as they can be far larger than the rest."""
    learning = {name: one for name, one in module.named_parameters() if one.requires_grad}
    moments = optimizer.state if optimizer else {}
    return {
        "weights": _arrays(learning),
        "moments": {
            name: _arrays(moments[one]) for name, one in learning.items() if one in moments
        },
    }


def restore(
    module: torch.nn.Module, optimizer: torch.optim.Optimizer | None, state: dict[str, Any]
) -> None:
    for name, array in state["weights"].items():
        weights = module.get_parameter(name)
        weights.data.copy_(torch.tensor(array))
        if optimizer and name in state["moments"]:
            found = state["moments"][name].items()
            optimizer.state[weights] = {k: torch.tensor(v, device=weights.device) for k, v in found}


def _arrays(tensors: Any) -> dict[str, Any]:
    return {name: one.detach().cpu().numpy().copy() for name, one in tensors.items()}
