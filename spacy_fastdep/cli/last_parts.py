"""What `train` and `distill` learn from a trained network's parses: repairs, and morphology."""

from collections.abc import Sequence

import numpy
from spacy.language import Language

from ..formats.conllu.sentence import Sentence
from ..parser.parts import MORPHOLOGY, REPAIRS, Part
from ..parser.repairs import to_saved
from ..pipeline.component import FastDependencyParser
from ..pipeline.docs.conllu import unparsed_doc
from ..pipeline.loading import needs_tags
from ..text.words import WORD
from ..training import repairs
from ..training.morphology import learning
from ..training.morphology.features import Parses
from ..training.morphology.words import gold_words
from .console import say

# The network knows its own training data too well, so that is parsed with these shares of its
# words hidden.
HIDDEN_RATES = (0.0, 0.25)


def add_repairs(nlp: Language, parser: FastDependencyParser, treebank: Sequence[Sentence]) -> None:
    """A fine-tuned model keeps those of its own that the treebank agrees with."""
    if (core := parser.core).repairs is not None:
        found = repairs.kept(core.repairs, treebank)
    else:
        parses = own_parses(nlp, parser, treebank).versions
        found = repairs.learn(treebank, parses, core.tags, core.relations)
    parser.trainable = parser.trainable.with_part(REPAIRS, Part(*to_saved(found)))


def add_morphology(
    nlp: Language, parser: FastDependencyParser, treebank: Sequence[Sentence]
) -> None:
    """A fine-tuned model keeps what it knew, and follows the treebank where that differs."""
    words = [word for sentence in treebank for word in gold_words(sentence)]
    if not parser.settings.predicts_tags or not (columns := learning.columns_of(words)):
        return
    say(f"Learning {' and '.join(columns).replace('feats', 'features')}.")
    model = parser.core.morphology and learning.adapt(parser.core.morphology, words)
    model = model or learning.learn(words, own_parses(nlp, parser, treebank))
    parser.trainable = parser.trainable.with_part(MORPHOLOGY, Part(*model.to_saved()))


def own_parses(nlp: Language, parser: FastDependencyParser, treebank: Sequence[Sentence]) -> Parses:
    with_tags, names = needs_tags(nlp), nlp.pipe_names
    given = (unparsed_doc(nlp.vocab, sentence, with_tags) for sentence in treebank)
    docs = list(nlp.pipe(given, disable=names[names.index(parser.name) :]))
    read, core, generator = parser.doc_parser.read(docs), parser.core, numpy.random.default_rng(0)
    versions = []
    for rate in HIDDEN_RATES:
        features = read.words.features.copy()
        features[generator.random(len(features)) < rate, WORD] = 0
        versions.append(core.parse(read.words._replace(features=features), read.bounds))
    return Parses(versions, core.inventory.cased_tags, core.relations)
