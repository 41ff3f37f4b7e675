"""The heads that read a window of neighbouring words: the tagger and the segmenter.

They share word vectors but not hidden units, because tags must see neither spacing nor the next
sentence, and sentence starts need both.
"""

from thinc.api import Model, chain

from ...parser.inventory import Sizes
from ...parser.settings import SPACE_WIDTH, Settings
from ..arrays import Inputs
from ..embeddings import embed
from ..layers import Array, Forward, dense, dropout, gather, meter, pick, side_by_side, sparse_relu


def window_embeddings(settings: Settings, sizes: Sizes) -> tuple[Model, int]:
    """The layer that gives these heads their word vectors, and the width of those."""
    width = settings.window.embed_width
    words = embed("window.words", sizes.words, width)
    affixes = embed("window.affixes", sizes.affixes, width, blank_first=True)
    layer = side_by_side(chain(pick("trained_words"), words), chain(pick("affixes"), affixes))
    return layer, 2 * width


def _classifier(
    name: str, settings: Settings, n_in: int, width: int, n_classes: int, sparsity: float
) -> Model:
    return chain(
        gather(),
        dropout(settings.window.dropout),
        dense(f"{name}.hidden", settings.window.size * n_in, width),
        meter(f"{name}.meter", width),
        sparse_relu(sparsity),
        dropout(),
        dense(f"{name}.output", width, n_classes),
    )


def tagger(settings: Settings, sizes: Sizes, n_in: int) -> Model:
    own = settings.window
    layer = _classifier("tagger", settings, n_in, own.tagger_width, sizes.tags, own.tagger_sparsity)
    return Model("tagger", _tagger_forward, layers=[layer])


def _tagger_forward(model: Model, given: tuple[Array, Inputs], is_train: bool) -> Forward:
    vectors, inputs = given
    return model.layers[0]((vectors, inputs.tag_windows), is_train)


def segmenter(settings: Settings, sizes: Sizes, n_in: int) -> Model:
    width = settings.window.segmenter_width
    layers = [
        embed("segmenter.spaces", 2, SPACE_WIDTH),
        _classifier("segmenter", settings, n_in + SPACE_WIDTH, width, 2, 0.0),
    ]
    return Model("segmenter", _segmenter_forward, layers=layers)


def _segmenter_forward(model: Model, given: tuple[Array, Inputs], is_train: bool) -> Forward:
    (vectors, inputs), (embed_spaces, classifier) = given, model.layers
    spaces, backprop_spaces = embed_spaces(inputs.spaces, is_train)
    spaced = model.ops.xp.hstack([vectors, spaces])
    scores, backprop_classifier = classifier((spaced, inputs.start_windows), is_train)

    def backprop(d_scores: Array) -> Array:
        d_spaced = backprop_classifier(d_scores)
        backprop_spaces(d_spaced[:, vectors.shape[1] :])
        return d_spaced[:, : vectors.shape[1]]

    return scores, backprop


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
