"""How close the integer engine is to the float model, and how well it knows its own errors.

python -m benchmarks.accuracy.fidelity DEV.conllu [--model M]
"""

from copy import deepcopy

import numpy
from spacy.language import Language
from spacy.tokens import Doc

from benchmarks.common import gold_and_model, read_gold
from spacy_fastdep.formats.conllu.sentence import DEPREL, HEAD, Sentence, base_relation
from spacy_fastdep.model.arrays import schedule
from spacy_fastdep.model.classifier import States
from spacy_fastdep.model.heads.window import guess_tags
from spacy_fastdep.pipeline.component import FastDependencyParser
from spacy_fastdep.pipeline.docs.conllu import fill_predictions, unparsed_doc
from spacy_fastdep.pipeline.loading import fast_parsers, load_pipeline, needs_tags
from spacy_fastdep.runtime.core import Options, joined
from spacy_fastdep.runtime.engine.reference import split_transitions
from spacy_fastdep.runtime.engine.search_reference import parse_sentence
from spacy_fastdep.storage.parts import PRUNING
from spacy_fastdep.storage.settings import RUNNER_UP_MARGIN
from spacy_fastdep.training.batches import windows, word_inputs
from spacy_fastdep.treebanks.scoring import score


def parse_in_floats(parser: FastDependencyParser, doc: Doc) -> Doc:
    """One sentence, through the Thinc layers, a transition at a time."""
    doc_parser, settings = parser.doc_parser, parser.settings
    window, encoder, classifier = map(parser.model.get_ref, ("window", "encoder", "classifier"))
    read = doc_parser.read([doc])
    inputs = word_inputs(
        parser.trainable.inventory,
        features := read.words.features,
        tag_windows=windows(read.words.starts == 1, settings.window.size),
        schedule=schedule([len(features)]),
        docs=[doc],
        tokens=read.positions,
    )
    vectors, tags, tag_rows = encoder.predict(inputs), None, None
    # The scores of any entities follow those of the tags.
    context, n_tags = None, len(parser.trainable.inventory.cased_tags)
    if parser.model.has_ref("tagger"):
        tags = parser.model.get_ref("tagger").predict((window.predict(inputs), inputs))
        if settings.encoder.kind == "scan":
            tags, context = tags
        tags = tags[:, :n_tags]
        tag_rows = guess_tags(numpy, tags, RUNNER_UP_MARGIN)
    if read.words.tags is not None:
        tag_rows = read.words.tags[:, None]
    if settings.encoder.scaffold:
        tags = parser.model.get_ref("scaffold").predict((vectors, inputs))[:, :n_tags]

    def score_state(slot_words: list[int], labels: numpy.ndarray) -> tuple:
        states = States(vectors, tag_rows, labels[:, None], numpy.array([slot_words]), context)
        actions, labels = classifier.predict(states)
        return split_transitions(actions[0]) if labels is None else (actions[0], labels[0])

    heads, labels = parse_sentence(len(features), settings.slots, score_state)
    heads, labels = heads.astype("int32"), labels.astype("uint16")
    best_tags = numpy.zeros_like(labels) if tags is None else tags.argmax(axis=1).astype("uint16")
    outputs = {"starts": read.words.starts, "tags": best_tags, "heads": heads, "labels": labels}
    parts = parser.core.finished(outputs, None, Options())
    parsed = parser.core.annotations(joined(parts, Options()), read.bounds)
    parsed.positions = read.positions
    parser.set_annotations([doc], parsed)
    return doc


def parsed_copy(gold: list[Sentence], docs: list[Doc]) -> list[Sentence]:
    parsed = deepcopy(gold)
    for sentence, doc in zip(parsed, docs, strict=True):
        fill_predictions(sentence, doc)
    return parsed


def compare_with_floats(nlp: Language, gold: list[Sentence]) -> dict[str, float]:
    parser = fast_parsers(nlp)[0]
    # The float model has a row for every word.
    parser.trainable = parser.trainable.without_parts(PRUNING)
    docs = [unparsed_doc(nlp.vocab, sentence, needs_tags(nlp)) for sentence in gold]
    integers = parsed_copy(gold, [nlp(doc.copy()) for doc in docs])
    with nlp.select_pipes(disable=parser.name):
        floats = parsed_copy(gold, [parse_in_floats(parser, nlp(doc)) for doc in docs])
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
    gold_path, model = gold_and_model(__doc__)
    nlp, gold = load_pipeline(model), read_gold(gold_path)
    figures = compare_with_floats(nlp, gold)
    figures["% of errors in the least confident tenth"] = errors_in_least_confident_tenth(nlp, gold)
    for name, figure in figures.items():
        print(f"{name:42}{figure:>7.2f}")


if __name__ == "__main__":
    main()
