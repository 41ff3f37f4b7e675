"""An optimizer that treats each kind of parameter in the way that suits it."""

from typing import Any, cast

from thinc.api import Optimizer
from thinc.backends import get_array_ops

from ..layers import Array

# Jordan and others (2024): five steps of this polynomial take every singular value near to 1.
_POLYNOMIAL, _STEPS = (3.4445, -4.775, 2.0315), 5
# Thinner matrices, such as the one that scores three actions, are left to Adam.
_MIN_SIDE = 16
# A table is large, so it decays for this many steps at once.
_DECAY_INTERVAL = 8


class _Muon(Optimizer):
    def __init__(
        self, learn_rate: Any, matrix_scale: float, table_scale: float, **adam: Any
    ) -> None:
        super().__init__(learn_rate, **adam)
        self.matrix_scale, self.table_scale = matrix_scale, table_scale

    def __call__(self, key: Any, weights: Array, gradient: Array, *, lr_scale: float = 1.0) -> Any:
        is_table = key[1] == "E" and weights.ndim == 2
        if not is_table and (weights.ndim < 2 or min(weights.shape[-2:]) < _MIN_SIDE):
            return super().__call__(key, weights, gradient, lr_scale=lr_scale)
        self.nr_update[key] += 1
        ops, rate = get_array_ops(weights), lr_scale * self.learn_rate
        if not self.L2_is_weight_decay:
            gradient += self.L2 * weights
        elif not is_table:
            weights *= 1 - rate * self.L2
        elif self.nr_update[key] % _DECAY_INTERVAL == 1:
            weights *= (1 - rate * self.L2) ** _DECAY_INTERVAL
        step = self._step_rows if is_table else self._step_matrix
        step(ops.xp, key, weights, gradient, rate)
        if self.averages is not None:
            average = self.averages.setdefault(key, ops.xp.zeros_like(weights))
            ops.update_averages(average, weights, self.nr_update[key])
        return weights, gradient

    def _step_rows(self, xp: Any, key: Any, weights: Array, gradient: Array, rate: float) -> None:
        """RMSProp with one scale a row, so that the rows that a batch lacks cost little."""
        if key not in self.mom2:
            self.mom2[key] = xp.zeros(len(weights), weights.dtype)
        # A product finds them several times as fast as any comparison.
        rows = xp.flatnonzero(gradient @ xp.ones(weights.shape[1], weights.dtype))
        found, mean_squares = gradient[rows], cast(Array, self.mom2[key])
        mean_squares *= self.b2
        mean_squares[rows] += (1 - self.b2) / weights.shape[1] * xp.einsum("ij,ij->i", found, found)
        sizes = xp.sqrt(mean_squares[rows] / (1 - self.b2 ** self.nr_update[key])) + self.eps
        weights[rows] -= found * (rate * self.table_scale / sizes)[:, None]
        gradient[rows] = 0

    def _step_matrix(self, xp: Any, key: Any, weights: Array, gradient: Array, rate: float) -> None:
        if key not in self.mom1:
            self.mom1[key] = xp.zeros_like(weights)
        momentum: Array = self.mom1[key]
        momentum *= self.b1
        momentum += gradient
        # An orthogonal matrix's entries have a root mean square of 1 / sqrt(its longer side).
        size = rate * self.matrix_scale * max(weights.shape[-2:]) ** 0.5
        weights -= size * orthogonalised(xp, gradient + self.b1 * momentum)
        gradient.fill(0)


def orthogonalised(xp: Any, matrices: Array) -> Array:
    """The same singular vectors, with singular values of about 1."""
    if matrices.shape[-2] > matrices.shape[-1]:
        return orthogonalised(xp, matrices.swapaxes(-1, -2)).swapaxes(-1, -2)
    a, b, c = _POLYNOMIAL
    X = matrices / (xp.sqrt((matrices * matrices).sum(axis=(-2, -1), keepdims=True)) + 1e-20)
    # Each step multiplies X by a polynomial in its Gram matrix, which is the smaller of the two.
    gram, product = X @ X.swapaxes(-1, -2), None
    identity = xp.eye(X.shape[-2], dtype=X.dtype)
    for step in range(_STEPS):
        factor = a * identity + b * gram + c * (gram @ gram)
        product = factor if product is None else factor @ product
        if step + 1 < _STEPS:
            gram = factor @ gram @ factor
    return product @ X


def muon_v1(
    learn_rate: Any = 0.008,
    *,
    matrix_scale: float = 0.2,
    table_scale: float = 2.0,
    beta1: float = 0.9,
    beta2: float = 0.99,
    eps: float = 1e-8,
    L2: float = 0.0,
    L2_is_weight_decay: bool = True,
    grad_clip: float = 1.0,
    use_averages: bool = False,
) -> Optimizer:
    """Muon for matrices, RMSProp for embedding tables, and Adam for the rest.

    Only Adam's part needs `grad_clip`: the other two bound their own steps.
    """
    return _Muon(
        learn_rate,
        matrix_scale,
        table_scale,
        beta1=beta1,
        beta2=beta2,
        eps=eps,
        L2=L2,
        L2_is_weight_decay=L2_is_weight_decay,
        grad_clip=grad_clip,
        use_averages=use_averages,
    )
