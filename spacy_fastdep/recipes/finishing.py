"""What is settled on the dev data once the network is trained."""

from collections.abc import Set
from copy import deepcopy

from spacy.language import Language

from ..annotations import Document
from ..formats.conllu.conversion import to_sentences
from ..formats.conllu.sentence import Sentence
from ..pipeline.callbacks import trained_parsers, tune_thresholds
from ..pipeline.component import FastDependencyParser
from ..pipeline.last_parts import LastParts
from ..pipeline.sentences import parse_sentences
from ..progress import say
from ..runtime.annotator import CoreAnnotator
from ..storage.parts import PRUNING
from ..training.gold import GoldSentence, from_conllu
from ..training.segmenter.learning import own_prefixes
from ..treebanks.raw_text import raw_paragraphs
from ..treebanks.scoring import score

MAX_PRUNING_LOSS = 0.3
# The sizes of the tables that pruning tries in turn, as multiples of the usual.
ROW_FACTORS = 1, 1.5
# Classes that must suit the trees as well as before, and new entities too, need more rows.
ENTITY_FACTOR = 2
# In logits. The first wins a tie.
THRESHOLD_CHANGES, MIN_SENTENCES = (0.0, -0.5, 0.5, -1.0), 200


def settle(
    nlp: Language,
    parser: FastDependencyParser,
    train: list[Sentence],
    dev: list[Sentence],
    bits: int,
    kept: Set[str],
) -> None:
    """Rounds and prunes the weights, and chooses the threshold and whether to lower arcs.

    Pruning spares the words in `kept`.
    """
    paragraphs: list[list[GoldSentence]] = []
    for sentence in dev:
        if sentence.opens_paragraph or not paragraphs:
            paragraphs.append([])
        paragraphs[-1].append(from_conllu(sentence))
    parser.trainable = parser.trainable.without_parts(PRUNING).rounded(bits)
    tune_thresholds(nlp, paragraphs)
    if parser.core.lowers_arcs:
        lowering, lowered = parser.trainable, _las(nlp, dev)
        parser.trainable = lowering.without_lowering()
        without = _las(nlp, dev)
        say(f"Dev LAS is {lowered:.2f} with crossing arcs restored, and {without:.2f} without.")
        if lowered >= without:
            parser.trainable = lowering
    if parser.settings.encoder.kind != "tok2vec":
        whole, before = parser.trainable, _las(nlp, dev)
        for factor in ROW_FACTORS:
            LastParts(nlp, parser, train).add_pruning(bits, kept=kept, factor=factor)
            if (loss := before - _las(nlp, dev)) <= MAX_PRUNING_LOSS:
                say(f"Pruning changes dev LAS by {-loss:+.2f}.")
                return
            parser.trainable = whole
        say(f"The model is left unpruned, since pruning would cost {loss:.2f} dev LAS.")


def retune_threshold(parser: FastDependencyParser, dev: list[Sentence]) -> None:
    """Pruning moves the scores of a segmenter that has embeddings of its own.

    So nearby thresholds are tried on the raw text of a treebank's `dev` data.
    """
    tuned, tokenizer = parser.trainable, parser.core.tokenizer
    if len(dev) < MIN_SENTENCES or not (
        tokenizer and PRUNING in tuned.parts and own_prefixes(tuned)
    ):
        return
    texts, merits = list(map(Document, raw_paragraphs(dev))), {}
    for change in THRESHOLD_CHANGES:
        parser.trainable = tuned._replace(start_shift=tuned.start_shift + change)
        parsed = CoreAnnotator(parser.core, tokenizer, 1).parse_text(texts, "lines")
        merits[change] = score(dev, list(to_sentences(parsed))).metrics["Sentences"].f1
    best = max(merits, key=merits.__getitem__)
    parser.trainable = tuned._replace(start_shift=tuned.start_shift + best)


def settle_entities(
    nlp: Language, base: FastDependencyParser, sentences: list[Sentence], bits: int
) -> None:
    """For a model whose trees are still those of `base`, so that nothing needs choosing again."""
    parser = trained_parsers(nlp)[0]
    parser.trainable = parser.trainable.rounded(bits)
    if base.core.pruning:
        LastParts(nlp, parser, sentences).add_pruning(bits, base.core.pruning, factor=ENTITY_FACTOR)


def _las(nlp: Language, dev: list[Sentence]) -> float:
    return score(dev, parse_sentences(nlp, map(deepcopy, dev))).metrics["LAS"].f1
