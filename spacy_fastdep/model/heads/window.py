"""The heads that read a window of neighbouring words: the tagger and the segmenter.

They may share word vectors but not hidden units, because tags must see neither spacing nor the
next sentence, and sentence starts need both.
"""

from thinc.api import Model, chain

from ...storage.inventory import Sizes
from ...storage.settings import SPACE_WIDTH, Settings
from ..arrays import Inputs
from ..embeddings import embed
from ..encoders.scan import scanning_tagger
from ..layers import Array, Forward, dense, dropout, gather, meter, pick, side_by_side, sparse_relu
from ..word_outputs import tags_and_entities


def window_embeddings(settings: Settings, sizes: Sizes) -> tuple[Model, int]:
    """The layer that gives the tagger its word vectors, and the width of those."""
    return _spellings("window", sizes, settings.window.embed_width)


def spaced_embeddings(settings: Settings, sizes: Sizes, shared: Model) -> tuple[Model, int]:
    """The same for the segmenter, which reads `shared` unless it has embeddings of its own."""
    own, width = settings.window, 2 * settings.window.embed_width
    if own.segmenter_embed_width:
        shared, width = _spellings("segmenter", sizes, own.segmenter_embed_width)
    spaces = embed("segmenter.spaces", own.n_spacings, SPACE_WIDTH)
    layer = side_by_side(shared, chain(pick("spaces"), spaces))
    return chain(pick("spaced"), layer), width + SPACE_WIDTH


def _spellings(name: str, sizes: Sizes, width: int) -> tuple[Model, int]:
    words = embed(f"{name}.words", sizes.words, width)
    affixes = embed(f"{name}.affixes", sizes.affixes, width, blank_first=True)
    layer = side_by_side(chain(pick("trained_words"), words), chain(pick("affixes"), affixes))
    return layer, 2 * width


def _classifier(
    name: str, settings: Settings, n_in: int, width: int, output: Model, sparsity: float
) -> Model:
    return chain(
        gather(settings.window.dropout),
        dense(f"{name}.hidden", n_in, width),
        meter(f"{name}.meter", width),
        sparse_relu(sparsity),
        dropout(),
        output,
    )


def tagger(settings: Settings, sizes: Sizes, word_width: int) -> Model:
    if settings.encoder.kind == "scan":
        return scanning_tagger(settings, sizes, word_width)
    own, n_in = settings.window, settings.window.size * word_width
    output = tags_and_entities("tagger.output", own.tagger_width, sizes)
    layer = _classifier("tagger", settings, n_in, own.tagger_width, output, own.tagger_sparsity)
    return Model("tagger", _tagger_forward, layers=[layer])


def _tagger_forward(model: Model, given: tuple[Array, Inputs], is_train: bool) -> Forward:
    vectors, inputs = given
    return model.layers[0]((vectors, inputs.tag_windows), is_train)


def segmenter(settings: Settings, sizes: Sizes, word_width: int) -> Model:
    own, n_in = settings.window, settings.window.segmenter_places * word_width
    output = dense("segmenter.output", own.segmenter_width, 2)
    layer = _classifier("segmenter", settings, n_in, own.segmenter_width, output, 0.0)
    return Model("segmenter", _segmenter_forward, layers=[layer])


def _segmenter_forward(model: Model, given: tuple[Array, Inputs], is_train: bool) -> Forward:
    vectors, inputs = given
    assert inputs.spaced
    return model.layers[0]((vectors, inputs.spaced.windows), is_train)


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
