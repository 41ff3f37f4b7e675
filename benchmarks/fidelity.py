"""How close the integer engine is to the float model, and how well it knows its own errors.

python benchmarks/fidelity.py DEV.conllu [--model M]
"""

import argparse
from copy import deepcopy
from pathlib import Path

import numpy
from common import read_gold
from spacy.language import Language
from spacy.tokens import Doc

from spacy_fastdep.engine.arrays import SHAPE, WORD, Parses
from spacy_fastdep.engine.reference import parse_sentence
from spacy_fastdep.model.architectures import RUNNER_UP_MARGIN
from spacy_fastdep.model.arrays import Inputs
from spacy_fastdep.model.classifier import States
from spacy_fastdep.model.tagger import guess_tags
from spacy_fastdep.pipeline.batches import windows
from spacy_fastdep.pipeline.component import FastDependencyParser
from spacy_fastdep.pipeline.loading import fast_parsers, load_pipeline
from spacy_fastdep.pipeline.runtime import Predictions
from spacy_fastdep.transitions.projectivity import lower
from spacy_fastdep.treebanks.docs import fill_predictions, unparsed_doc
from spacy_fastdep.treebanks.scoring import score
from spacy_fastdep.treebanks.sentence import DEPREL, HEAD, Sentence, base_relation


def parse_in_floats(parser: FastDependencyParser, doc: Doc) -> Doc:
    """One sentence, through the Thinc layers, a transition at a time."""
    runtime, model = parser._ready_runtime(), parser.model
    tagger, classifier = model.layers
    read = runtime.reader.read([doc])
    words, affixes = read.words.features[:, [WORD]], read.words.features[:, SHAPE:]
    window = windows(read.words.starts == 1, model.attrs["settings"]["window"])
    tags, _ = tagger.predict(Inputs(words, affixes, 0 * words, window, window, None, None))
    guesses = guess_tags(numpy, tags, RUNNER_UP_MARGIN)

    def score_state(slot_words: list[int], labels: numpy.ndarray) -> tuple:
        states = States(words, guesses, labels[:, None], numpy.array([slot_words]))
        return tuple(scores[0] for scores in classifier.predict(states))

    heads, labels = parse_sentence(len(words), model.attrs["slots"], score_state)
    heads, labels = heads.astype("int32"), labels.astype("uint16")
    lower(heads, labels, runtime.relation_of, runtime.sought_by)
    parses = Parses(read.words.starts, tags.argmax(axis=1).astype("uint16"), heads, labels, None)
    parser.set_annotations([doc], Predictions(read, parses))
    return doc


def parsed_copy(gold: list[Sentence], docs: list[Doc]) -> list[Sentence]:
    parsed = deepcopy(gold)
    for sentence, doc in zip(parsed, docs, strict=True):
        fill_predictions(sentence, doc)
    return parsed


def compare_with_floats(nlp: Language, gold: list[Sentence]) -> dict[str, float]:
    parser = fast_parsers(nlp)[0]
    integers = parsed_copy(gold, [nlp(unparsed_doc(nlp.vocab, s)) for s in gold])
    floats = parsed_copy(gold, [parse_in_floats(parser, unparsed_doc(nlp.vocab, s)) for s in gold])
    return {
        "integer LAS": score(gold, integers).metrics["LAS"].f1,
        "float LAS": score(gold, floats).metrics["LAS"].f1,
        "% of arcs the same": score(floats, integers).metrics["LAS"].f1,
    }


def errors_in_least_confident_tenth(nlp: Language, gold: list[Sentence]) -> float:
    """As a percentage of all wrong heads and labels."""
    fast_parsers(nlp)[0].set_probabilities = True
    docs = list(nlp.pipe(unparsed_doc(nlp.vocab, sentence) for sentence in gold))
    right, found = (
        [(row[HEAD], base_relation(row[DEPREL])) for sentence in side for row in sentence.words]
        for side in (gold, parsed_copy(gold, docs))
    )
    is_wrong = (numpy.array(right) != numpy.array(found)).any(axis=1)
    ranked = numpy.argsort([token._.arc_prob for doc in docs for token in doc])
    return 100 * is_wrong[ranked[: len(ranked) // 10]].sum() / is_wrong.sum()


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("gold", type=Path)
    arguments.add_argument("--model", default="en_ewt_fast")
    args = arguments.parse_args()
    nlp, gold = load_pipeline(args.model), read_gold(args.gold)
    figures = compare_with_floats(nlp, gold)
    figures["% of errors in the least confident tenth"] = errors_in_least_confident_tenth(nlp, gold)
    for name, figure in figures.items():
        print(f"{name:42}{figure:>7.2f}")


if __name__ == "__main__":
    main()
