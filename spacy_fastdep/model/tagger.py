"""The window tagger: tags and sentence starts from a few neighbouring words."""

from collections.abc import Callable

from thinc.api import Model, chain

from .arrays import Inputs, Sizes
from .layers import Array, dense, dropout, embed, gather, meter, relu

_SPACE_WIDTH = 8


def window_tagger(
    sizes: Sizes,
    *,
    embed_width: int,
    window: int,
    tagger_width: int,
    segmenter_width: int,
    input_dropout: float,
    sparsity: float,
) -> Model:
    """Inputs to (tag scores, sentence-start scores).

    The two outputs share word vectors but not hidden units, because tags must see neither
    spacing nor the next sentence, and sentence starts need both.
    """

    def classifier(
        name: str, vector_width: int, hidden_width: int, n_classes: int, penalty: float = 0.0
    ) -> Model:
        return chain(
            gather(),
            dropout(input_dropout),
            dense(f"{name}.hidden", window * vector_width, hidden_width),
            meter(f"{name}.meter", hidden_width),
            relu(penalty),
            dropout(),
            dense(f"{name}.output", hidden_width, n_classes),
        )

    layers = [
        embed("tagger.words", sizes.words, embed_width),
        embed("tagger.affixes", sizes.affixes, embed_width, blank_first=True),
        embed("segmenter.spaces", 2, _SPACE_WIDTH),
        classifier("tagger", 2 * embed_width, tagger_width, sizes.tags, sparsity),
        classifier("segmenter", 2 * embed_width + _SPACE_WIDTH, segmenter_width, 2),
    ]
    return Model("window_tagger", _forward, layers=layers)


def _forward(model: Model, inputs: Inputs, is_train: bool) -> tuple[tuple[Array, Array], Callable]:
    embed_words, embed_affixes, embed_spaces, tagger, segmenter = model.layers
    xp = model.ops.xp
    words, backprop_words = embed_words(inputs.words, is_train)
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
