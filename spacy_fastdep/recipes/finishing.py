"""What is settled on the dev data once the network is trained."""

from copy import deepcopy

from spacy.language import Language

from ..formats.conllu.sentence import Sentence
from ..pipeline.callbacks import trained_parsers, tune_thresholds
from ..pipeline.component import FastDependencyParser
from ..pipeline.last_parts import LastParts
from ..pipeline.sentences import parse_sentences
from ..progress import say
from ..storage.parts import PRUNING
from ..training.gold import GoldSentence, from_conllu
from ..treebanks.scoring import score

MAX_PRUNING_LOSS = 0.3


def settle(
    nlp: Language,
    parser: FastDependencyParser,
    train: list[Sentence],
    dev: list[Sentence],
    bits: int,
) -> None:
    """Rounds and prunes the weights, and chooses the threshold and whether to lower arcs."""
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
        LastParts(nlp, parser, train).add_pruning(bits)
        if (loss := before - _las(nlp, dev)) > MAX_PRUNING_LOSS:
            say(f"The model is left unpruned, since pruning would cost {loss:.2f} dev LAS.")
            parser.trainable = whole
        else:
            say(f"Pruning changes dev LAS by {-loss:+.2f}.")


def settle_entities(
    nlp: Language, base: FastDependencyParser, sentences: list[Sentence], bits: int
) -> None:
    """For a model whose trees are still those of `base`, so that nothing needs choosing again."""
    parser = trained_parsers(nlp)[0]
    parser.trainable = parser.trainable.rounded(bits)
    if base.core.pruning:
        LastParts(nlp, parser, sentences).add_pruning(bits, base.core.pruning)


def _las(nlp: Language, dev: list[Sentence]) -> float:
    return score(dev, parse_sentences(nlp, map(deepcopy, dev))).metrics["LAS"].f1
