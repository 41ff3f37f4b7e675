"""The window tagger: tags and sentence starts from a few neighbouring words."""

from collections.abc import Callable

from thinc.api import Model, chain

from ..parser.settings import WindowSettings
from .arrays import Inputs, Sizes
from .embeddings import embed
from .layers import Array, dense, dropout, gather, meter, nothing, sparse_relu

_SPACE_WIDTH = 8


def window_tagger(settings: WindowSettings, sizes: Sizes, *, with_tags: bool) -> Model:
    """Inputs to (tag scores, sentence-start scores).

    The two outputs share word vectors but not hidden units, because tags must see neither
    spacing nor the next sentence, and sentence starts need both.
    """

    def classifier(name: str, n_in: int, width: int, n_classes: int, penalty: float) -> Model:
        return chain(
            gather(),
            dropout(settings.dropout),
            dense(f"{name}.hidden", settings.size * n_in, width),
            meter(f"{name}.meter", width),
            sparse_relu(penalty),
            dropout(),
            dense(f"{name}.output", width, n_classes),
        )

    n_in, sparsity = 2 * settings.embed_width, settings.tagger_sparsity
    tagger = classifier("tagger", n_in, settings.tagger_width, sizes.tags, sparsity)
    layers = [
        embed("window.words", sizes.words, settings.embed_width),
        embed("window.affixes", sizes.affixes, settings.embed_width, blank_first=True),
        embed("segmenter.spaces", 2, _SPACE_WIDTH),
        tagger if with_tags else nothing(),
        classifier("segmenter", n_in + _SPACE_WIDTH, settings.segmenter_width, 2, 0.0),
    ]
    return Model("window_tagger", _forward, layers=layers)


def _forward(model: Model, inputs: Inputs, is_train: bool) -> tuple[tuple[Array, Array], Callable]:
    embed_words, embed_affixes, embed_spaces, tagger, segmenter = model.layers
    xp = model.ops.xp
    words, backprop_words = embed_words(inputs.trained_words, is_train)
    affixes, backprop_affixes = embed_affixes(inputs.affixes, is_train)
    spaces, backprop_spaces = embed_spaces(inputs.spaces, is_train)
    vectors = xp.hstack([words, affixes])
    tags, backprop_tags = tagger((vectors, inputs.tag_windows), is_train)
    starts, backprop_starts = segmenter(
        (xp.hstack([vectors, spaces]), inputs.start_windows), is_train
    )

    def backprop(d_scores: tuple[Array, Array]) -> None:
        d_spaced = backprop_starts(d_scores[1])
        d_vectors = backprop_tags(d_scores[0]) + d_spaced[:, : vectors.shape[1]]
        backprop_spaces(d_spaced[:, vectors.shape[1] :])
        backprop_words(d_vectors[:, : words.shape[1]])
        backprop_affixes(d_vectors[:, words.shape[1] :])

    return (tags, starts), backprop


def guess_tags(xp: Array, scores: Array, margin: float) -> Array:
    """Rows of the parser's tag table: the best tag, and the runner-up if within `margin`.

    Row 0 is blank, rows 1 to n are best tags, and the next n are runners-up.
    """
    n_tags = scores.shape[1]
    best = scores.argmax(axis=1)
    others = xp.where(xp.arange(n_tags) == best[:, None], -xp.inf, scores)
    is_close = scores.max(axis=1) - others.max(axis=1) <= margin
    runner_up = (1 + n_tags + others.argmax(axis=1)) * is_close
    return xp.stack([1 + best, runner_up], axis=1).astype("int32")
