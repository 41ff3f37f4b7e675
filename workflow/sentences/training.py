"""Training a segmenter alone, for a model whose tagger and parser stay as they are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy
from thinc.api import set_dropout_rate, warmup_linear

from spacy_fastdep.errors import UserError
from spacy_fastdep.model import parameters
from spacy_fastdep.model.loss import set_cross_entropy
from spacy_fastdep.model.optimizers.muon import muon_v1
from spacy_fastdep.runtime.text.words import OPENS_PARAGRAPH, SHAPE, SPACE_AFTER
from spacy_fastdep.storage.compaction import rounded
from spacy_fastdep.storage.model_files import SavedModel
from spacy_fastdep.storage.settings import Settings, WordSettings
from spacy_fastdep.training.layouts import Layouts, RunningText
from spacy_fastdep.training.noise import SpellingNoise
from spacy_fastdep.training.segmenter import score_starts
from spacy_fastdep.training.weights import TrainableModel, random_model

_TABLES = ("words", "affixes")
# The share that is scored of the lower-case words that follow another, or a comma.
_EASY_RATE = 0.125


@dataclass(frozen=True)
class Recipe:
    """Chosen on EWT's dev set, and on half of GUM's training documents."""

    size: int = 7
    embed_width: int = 24
    width: int = 32
    n_steps: int = 8000
    batch_words: int = 6000
    learn_rate: float = 0.006
    table_scale: float = 0.5
    weight_decay: float = 0.05
    dropout: float = 0.25
    word_dropout: float = 0.05
    # Shares of the paragraphs: those that run on from the one before, and those read as tokenised.
    joined_rate: float = 0.25
    spaced_rate: float = 0.05
    start_shift: float = 0.25


class Paragraphs:
    """Paragraphs of one kind, which make up `share` of the words in a batch."""

    def __init__(self, text: RunningText, share: float) -> None:
        self.text, self.share = text, share
        firsts = numpy.flatnonzero(text.flags & OPENS_PARAGRAPH)
        self.bounds = numpy.append(firsts, len(text.flags))

    def draw(self, batch_words: int) -> RunningText:
        """Neighbours come in pairs, as a heading or a greeting is learned by what follows it."""
        n_paragraphs = len(self.bounds) - 1
        words_a_pair = 2 * self.bounds[-1] / n_paragraphs
        n_pairs = numpy.random.poisson(self.share * batch_words / words_a_pair)
        chosen = numpy.random.randint(n_paragraphs - 1, size=n_pairs)
        firsts, lengths = self.bounds[chosen], self.bounds[chosen + 2] - self.bounds[chosen]
        offsets = (firsts - lengths.cumsum() + lengths).repeat(lengths)
        return self.text.take(offsets + numpy.arange(len(offsets)))


def train(tagger: SavedModel, sources: Sequence[Paragraphs], recipe: Recipe) -> TrainableModel:
    """A model with `tagger`'s words, in which only the segmenter is trained."""
    trainable = _untrained(tagger, recipe)
    n_steps = recipe.n_steps
    optimizer = muon_v1(
        warmup_linear(recipe.learn_rate, n_steps // 30, n_steps),
        table_scale=recipe.table_scale,
        L2=recipe.weight_decay,
    )
    set_dropout_rate(trainable.model, 0.0)
    is_plain_shape = numpy.isin(trainable.inventory.affixes, ["#x", "#xx", "#,"])
    for text in islice(_batches(trainable, sources, recipe), n_steps):
        weights = _sampled(text, is_plain_shape)
        is_taught = weights > 0
        scores, backprop = score_starts(trainable, text, is_taught, True)
        right = numpy.stack([~text.is_start, text.is_start], 1)[is_taught]
        gradient = set_cross_entropy(numpy, scores, right)[1]
        backprop(gradient * weights[is_taught, None] / len(weights))
        trainable.model.finish_update(optimizer)
        optimizer.step_schedules()
    return trainable._replace(start_shift=recipe.start_shift)


def _sampled(text: RunningText, is_plain_shape: numpy.ndarray) -> numpy.ndarray:
    """Each word's weight in the loss. A few of the many easy words stand for all of them."""
    is_plain = is_plain_shape[text.features[:, SHAPE]]
    is_easy = is_plain & numpy.roll(is_plain, 1) & ~text.is_start
    weights = numpy.where(is_easy, (numpy.random.random(len(is_easy)) < _EASY_RATE) / _EASY_RATE, 1)
    return (weights * text.start_is_known * (text.flags & OPENS_PARAGRAPH == 0)).astype("float32")


def _untrained(tagger: SavedModel, recipe: Recipe) -> TrainableModel:
    """Its embeddings start as the main directions of the tagger's, which know word classes."""
    assert tagger.inventory
    window = {"segmenter_size": recipe.size, "segmenter_width": recipe.width, "line_breaks": True}
    window |= {"segmenter_embed_width": recipe.embed_width, "embed_width": 1}
    blocks = {"tags": {"source": "none"}, "words": {"width": 1}, "classifier": {"width": 1}}
    settings = Settings.from_json(blocks | {"window": window | {"dropout": recipe.dropout}})
    trainable = random_model(settings, tagger.inventory)
    arrays = parameters.dump(trainable.model)
    for name in _TABLES:
        table = tagger.arrays[f"window.{name}.E"]
        directions = numpy.linalg.svd(table, full_matrices=False).Vh[: recipe.embed_width]
        arrays[f"segmenter.{name}.E"] = table @ directions.T
    parameters.load(trainable.model, arrays)
    return trainable


def _batches(
    trainable: TrainableModel, sources: Sequence[Paragraphs], recipe: Recipe
) -> Iterator[RunningText]:
    noise = SpellingNoise(trainable.inventory, WordSettings(dropout_floor=recipe.word_dropout))
    lay_out = Layouts(trainable.inventory)
    while True:
        drawn = [kind.draw(recipe.batch_words) for kind in sources]
        text = RunningText(*map(numpy.concatenate, zip(*drawn, strict=True)))
        firsts = numpy.flatnonzero(text.flags & OPENS_PARAGRAPH)
        is_spaced, is_joined = numpy.random.random((2, len(firsts)))
        lengths = numpy.diff(firsts, append=len(text.flags))
        text.flags[(is_spaced < recipe.spaced_rate).repeat(lengths)] |= SPACE_AFTER
        text.flags[firsts[is_joined < recipe.joined_rate]] ^= OPENS_PARAGRAPH
        text = lay_out(text)
        noise(text.features, numpy.diff(numpy.flatnonzero(text.is_start), append=len(text.flags)))
        yield text


def with_segmenter(saved: SavedModel, trained: TrainableModel) -> SavedModel:
    old, own_rows = saved.inventory, trained.inventory
    if not old or (old.words, old.affixes) != (own_rows.words, own_rows.affixes):
        raise UserError("models that share a segmenter must have the same words and affixes")
    new, own = trained.settings.window, saved.settings.window
    names = ("segmenter_size", "segmenter_width", "segmenter_embed_width", "line_breaks")
    window = replace(own, **{name: getattr(new, name) for name in names})
    learned = trained.to_saved().arrays.items()
    arrays = {
        **saved.arrays,
        **{name: one for name, one in learned if name.startswith("segmenter.")},
    }
    if saved.settings.tags.source != "tagger":
        # Only the segmenter reads the window's embeddings, so its own take their place.
        arrays |= {f"window.{name}.E": arrays.pop(f"segmenter.{name}.E") for name in _TABLES}
        window = replace(window, embed_width=new.segmenter_embed_width, segmenter_embed_width=0)
    return saved._replace(settings=replace(saved.settings, window=window), arrays=rounded(arrays))
