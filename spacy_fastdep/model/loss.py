"""Cross-entropy against sets of right answers, which is how gaps in the gold data count."""

from .arrays import Scores
from .heads import HEADS
from .layers import Array

# Far below any logit, but finite, so that a row of these is a uniform distribution.
_EXCLUDED = -1e30
# Smaller probabilities would lead to subnormal floats, which are very slow to multiply.
_NEGLIGIBLE = -40.0


def _softmax(xp: Array, scores: Array) -> tuple[Array, Array]:
    """Of each column."""
    top = scores.max(axis=0)
    weights = xp.exp(xp.maximum(scores - top, _NEGLIGIBLE))
    total = weights.sum(axis=0)
    weights /= total
    return weights, top + xp.log(total)


def set_cross_entropy(
    xp: Array, scores: Array, right: Array, smoothing: float = 0.0
) -> tuple[Array, Array]:
    """The summed -log P(any right class), and its gradient. A row with none is skipped.

    `smoothing` is the share of each target that is spread over the classes that aren't excluded.
    """
    # NumPy is many times slower at reducing short rows than long columns.
    scores, right = xp.ascontiguousarray(scores.T), xp.ascontiguousarray(right.T)
    supervised = right.any(axis=0)
    gradient, log_total = _softmax(xp, scores)
    target, log_right = _softmax(xp, scores + ~right * scores.dtype.type(_EXCLUDED))
    if smoothing:
        even = (scores > _EXCLUDED / 2).astype(scores.dtype)
        even /= even.sum(axis=0)
        target += smoothing * (even - target)
        log_right += smoothing * ((even * scores).sum(axis=0) - log_right)
    gradient -= target
    gradient *= supervised
    return ((log_total - log_right) * supervised).sum(), xp.ascontiguousarray(gradient.T)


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
        share = smoothing if name in ("actions", "labels") else 0.0
        loss, gradient = set_cross_entropy(xp, logits, mask, share)
        # CuPy 13 would give float64 for a large int.
        total, gradients[name] = total + loss, gradient / float(n_words)
    return float(total) / n_words, gradients
