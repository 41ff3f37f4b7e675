"""The stages that train a segmenter alone: a first one for the teacher, and the student's own."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import accumulate, repeat
from typing import Any

import numpy
import spacy
from spacy.language import Language
from spacy.training.batchers import minibatch_by_words
from spacy.util import fix_random_seed
from thinc.api import warmup_linear

from ..model import parameters
from ..model.optimizers.muon import muon_v1
from ..runtime.text.speller import Speller
from ..runtime.text.tokenizer.tokens import AnyTokenizer
from ..runtime.text.vocabulary import speller_of
from ..storage.inventory import Inventory
from ..storage.settings import Settings, WindowSettings
from ..training.corpus import PackedCorpus
from ..training.gold import from_conllu
from ..training.segmenter.learning import SegmenterTrainer, own_prefixes, start_from
from ..training.segmenter.paragraphs import Paragraphs
from ..training.segmenter.templates import Templates
from ..training.tokenizer.texts import is_unspaced, tokens_of
from ..training.weights import TrainableModel, random_model
from ..treebanks.raw_text import paragraphs_of
from .data_split import DataSplit
from .loop import Loop, Plan
from .sources import Sources
from .stages import Saved

MIN_STEPS, FIRST_DROPOUT, OWN_DROPOUT = 100, 0.2, 0.25
# The steps of each are a share of the network's.
FIRST_SHARE, FIRST_BATCH_SIZE, FIRST_RATE = 0.3, 1600, 0.007
OWN_SHARE, MIN_OWN_STEPS, MAX_OWN_STEPS, OWN_RATE = 0.5, 300, 7000, 0.003
# Shares of the words. A treebank of under so many words gets less, by the square root.
TEMPLATE_SHARE, GOLD_SHARE, GOLD_WORDS = 0.06, 0.72, 200_000
PASSAGES_A_STEP = 5


def lone_segmenter(
    window: WindowSettings, inventory: Inventory, tags: str = "tagger"
) -> TrainableModel:
    """It is shown no trees, so its parser is as small as can be."""
    blocks = {"words": {"width": 1}, "classifier": {"width": 1}, "tags": {"source": tags}}
    return random_model(Settings.from_json(blocks | {"window": asdict(window)}), inventory)


def _pipeline(trainable: TrainableModel) -> tuple[Language, Any]:
    nlp = spacy.blank("xx")
    parser: Any = nlp.add_pipe("fast_dep", config={"pretrained": None})
    parser.trainable = trainable
    return nlp, parser


def train_first(
    inventory: Inventory, data: DataSplit, network_steps: int, checkpoint: Saved
) -> dict[str, numpy.ndarray]:
    """Its tagger teaches it the many words that never stand near a boundary in the data."""
    fix_random_seed(0)
    nlp, parser = _pipeline(lone_segmenter(WindowSettings(dropout=FIRST_DROPOUT), inventory))
    encoded = parser.trainer.encode(data.corpus, data.corpus.counts(data.is_used))

    def learn(runs: list[range], dropout: float) -> float:
        return parser.trainer.learn(encoded.batch(runs).teaching_only("tags"), 0.0)

    n_steps = max(round(FIRST_SHARE * network_steps), MIN_STEPS)
    optimizer = muon_v1(warmup_linear(FIRST_RATE, n_steps // 30, n_steps), L2=0.1)
    batches = ((0, runs) for runs in minibatch_by_words(data.mixed(2), FIRST_BATCH_SIZE))
    plan = Plan(batches, learn, None, optimizer, n_steps)
    Loop(nlp, plan).run("Training the first segmenter", checkpoint)
    return parameters.dump(parser.model)


def train_own(
    network: TrainableModel,
    sources: Sources,
    data: DataSplit,
    templates: Sequence[str],
    tokenizers: Sequence[AnyTokenizer],
    network_steps: int,
    checkpoint: Saved,
) -> dict[str, numpy.ndarray]:
    """New weights for the network's segmenter. It may be given the words of any of `tokenizers`."""
    fix_random_seed(0)
    n_steps = min(max(round(OWN_SHARE * network_steps), MIN_OWN_STEPS), MAX_OWN_STEPS)
    window = replace(network.settings.window, dropout=OWN_DROPOUT)
    segmenter = lone_segmenter(window, network.inventory, "none")
    start_from(network, segmenter)
    speller = speller_of(network.inventory)
    mixture = _real_text(sources, data, speller)
    real = [*sources.gold, *data.sample]
    unspaced = is_unspaced([token for sentence in real[:200] for token in tokens_of(sentence)])
    made_up = Templates(real, data.rules, unspaced)
    for tokenizer in tokenizers:
        count = PASSAGES_A_STEP * n_steps // len(tokenizers)
        if passages := list(made_up.passages(templates, count)):
            own = Paragraphs.of_marked(passages, tokenizer, speller)
            mixture.append((own, TEMPLATE_SHARE / len(tokenizers)))
    trainer, schedule = SegmenterTrainer(segmenter, mixture), (n_steps // 30, n_steps)
    optimizer = muon_v1(warmup_linear(OWN_RATE, *schedule), table_scale=0.5, L2=0.05)
    plan = Plan(repeat((0, ())), lambda *_: trainer.learn(), None, optimizer, n_steps)
    Loop(_pipeline(segmenter)[0], plan).run("Training the segmenter", checkpoint)
    learned = parameters.dump(segmenter.model).items()
    return {name: array for name, array in learned if name.startswith(own_prefixes(network))}


def _real_text(
    sources: Sources, data: DataSplit, speller: Speller
) -> list[tuple[Paragraphs, float]]:
    """The silver paragraphs and any gold ones, each with its share of the words."""
    silver = Paragraphs.of_corpus(data.corpus, data.silver_paragraphs, speller)
    files = [*sources.treebanks, *sources.tokenized]
    if not (paragraphs := [own for sentences in files for own in paragraphs_of(sentences)]):
        return [(silver, 1 - TEMPLATE_SHARE)]
    sentences = enumerate(from_conllu(one.unannotated()) for own in paragraphs for one in own)
    corpus = PackedCorpus(data.rules.requoted(one, number) for number, one in sentences)
    gold = Paragraphs.of_corpus(corpus, [0, *accumulate(map(len, paragraphs[:-1]))], speller)
    share = GOLD_SHARE * min(len(gold) / GOLD_WORDS, 1) ** 0.5
    return [(gold, share), (silver, 1 - TEMPLATE_SHARE - share)]
