"""Cross-entropy against sets of right answers, which is how gaps in the gold data count."""

from .arrays import Scores
from .heads import HEADS
from .layers import Array

# Far below any logit, but finite, so that a row of these is a uniform distribution.
_EXCLUDED = -1e30


def _softmax(xp: Array, scores: Array) -> tuple[Array, Array]:
    top = scores.max(axis=1, keepdims=True)
    weights = xp.exp(scores - top)
    total = weights.sum(axis=1, keepdims=True)
    weights /= total
    return weights, top + xp.log(total)


def set_cross_entropy(xp: Array, scores: Array, right: Array) -> tuple[Array, Array]:
    """The summed -log P(any right class), and its gradient. A row with none is skipped."""
    supervised = right.any(axis=1, keepdims=True)
    gradient, log_total = _softmax(xp, scores)
    posterior, log_right = _softmax(xp, xp.where(right, scores, _EXCLUDED))
    gradient -= posterior
    gradient *= supervised
    return ((log_total - log_right) * supervised).sum(), gradient


def _smoothing(xp: Array, scores: Array, right: Array, allowed: Array) -> tuple[Array, Array]:
    """The summed -log P of the allowed classes, each row's mean, and its gradient."""
    supervised = right.any(axis=1, keepdims=True)
    even = allowed / allowed.sum(axis=1, keepdims=True, dtype=scores.dtype)
    probabilities, log_total = _softmax(xp, scores)
    losses = log_total - (even * scores).sum(axis=1, keepdims=True)
    return (losses * supervised).sum(), (probabilities - even) * supervised


def joint_loss(
    xp: Array,
    scores: Scores,
    targets: dict[str, Array],
    legal: Array,
    n_words: int,
    smoothing: float = 0.0,
) -> tuple[float, Scores]:
    """The loss a word over all the model's softmaxes. Only `legal` actions compete.

    `smoothing` is the share of the parser's targets that is spread over all their classes.
    """
    total, gradients = 0, {}
    for name, logits in (
        scores | {"actions": xp.where(legal, scores["actions"], _EXCLUDED)}
    ).items():
        mask = targets[HEADS[name].target if name in HEADS else name]
        loss, gradient = set_cross_entropy(xp, logits, mask)
        if smoothing and name in ("actions", "labels"):
            allowed = legal if name == "actions" else xp.ones_like(mask[:1])
            even_loss, even_gradient = _smoothing(xp, logits, mask, allowed)
            loss += smoothing * (even_loss - loss)
            gradient += smoothing * (even_gradient - gradient)
        # CuPy 13 would give float64 for a large int.
        total, gradients[name] = total + loss, gradient / float(n_words)
    return float(total) / n_words, gradients
