"""The two papers' optimizers, which Thinc lacks."""

from typing import Any

from thinc.api import Optimizer
from thinc.backends import get_array_ops

from ..layers import Array


class _Adaptive(Optimizer):
    """`L2` adds L2 / 2 times the squared weights to the loss. A `grad_clip` of 0 is off."""

    def __call__(self, key: Any, weights: Array, gradient: Array, *, lr_scale: float = 1.0) -> Any:
        ops = get_array_ops(weights)
        self.nr_update[key] += 1
        if self.L2:
            gradient += self.L2 * weights
        if self.grad_clip:
            gradient = ops.clip_gradient(gradient, self.grad_clip)
        if key not in self.mom1:
            self.mom1[key], self.mom2[key] = (ops.xp.zeros_like(weights) for _ in range(2))
        direction = self._direction(ops.xp, gradient, self.mom1[key], self.mom2[key])
        weights -= lr_scale * self.learn_rate * direction
        gradient *= 0
        return weights, gradient

    def _direction(self, xp: Any, gradient: Array, gradients: Array, steps: Array) -> Array:
        """Updates the running squares of the gradients and of the steps, in place."""
        raise NotImplementedError


class _AdaGrad(_Adaptive):
    def _direction(self, xp: Any, gradient: Array, gradients: Array, steps: Array) -> Array:
        gradients += gradient * gradient
        return gradient / xp.sqrt(gradients + self.eps)


class _Adadelta(_Adaptive):
    def _direction(self, xp: Any, gradient: Array, gradients: Array, steps: Array) -> Array:
        gradients += (1 - self.b2) * (gradient * gradient - gradients)
        step = xp.sqrt((steps + self.eps) / (gradients + self.eps)) * gradient
        steps += (1 - self.b2) * (step * step - steps)
        return step


def adagrad_v1(
    learn_rate: Any = 0.01, *, eps: float = 1e-6, L2: float = 0.0, grad_clip: float = 0.0
) -> Optimizer:
    """Duchi, Hazan and Singer (2011)."""
    return _AdaGrad(learn_rate, eps=eps, L2=L2, grad_clip=grad_clip, use_averages=False)


def adadelta_v1(
    learn_rate: Any = 1.0,
    *,
    rho: float = 0.95,
    eps: float = 1e-8,
    L2: float = 0.0,
    grad_clip: float = 0.0,
) -> Optimizer:
    """Zeiler (2012), with TensorFlow's learning rate and defaults."""
    return _Adadelta(learn_rate, beta2=rho, eps=eps, L2=L2, grad_clip=grad_clip, use_averages=False)
