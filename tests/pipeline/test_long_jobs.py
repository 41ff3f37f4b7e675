import itertools
import multiprocessing
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy
import pytest
from spacy.attrs import SENT_START
from spacy.tokens import Doc
from support import toy
from support.commands import python
from support.trees import annotations

from spacy_fastdep.runtime.engine.cpu.decoder import Job
from spacy_fastdep.threads import share, stop_if_cancelled

TEXTS = [sentence.text() * 3 for sentence in toy.sentences(40, seed=5)]


def one_sentence(nlp, length):
    starts = numpy.array([1] + [-1] * (length - 1)).view("uint64")
    return Doc(nlp.vocab, ["otter"] * length).from_array([SENT_START], starts)


def parse_all(nlp, **options):
    return [annotations(doc) for doc in nlp.pipe(TEXTS, **options)]


def test_pipe_is_lazy_and_keeps_contexts(toy_nlp):
    numbers = itertools.count()
    pairs = toy_nlp.pipe(((TEXTS[0], n) for n in numbers), as_tuples=True, batch_size=5)
    assert [(doc[0].dep_, n) for doc, n in itertools.islice(pairs, 2)] == [("det", 0), ("det", 1)]
    assert next(numbers) == 5


@pytest.mark.slow
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_n_process(bundled_name, method, tmp_path):
    script = tmp_path / "job.py"
    script.write_text(f"""
import multiprocessing, spacy

def view(doc):
    tokens = [(t.head.i, t.dep_, t.tag_, t._.arc_prob) for t in doc]
    return tokens, [chunk.text for chunk in doc.noun_chunks]

if __name__ == "__main__":
    multiprocessing.set_start_method({method!r})
    nlp = spacy.blank("en")
    nlp.add_pipe("fast_dep", config=dict(
        pretrained={bundled_name!r}, n_threads=2, set_probabilities=True
    ))
    texts = ["The nurse handed the boy a towel near the pool. " * n for n in (1, 300, 0, 2)]
    spread = [view(doc) for doc in nlp.pipe(texts, n_process=2, batch_size=1)]
    assert spread == [view(doc) for doc in nlp.pipe(texts)]
    print(spread[0][1])
""")
    assert python(script).stdout == "['The nurse', 'the boy', 'a towel', 'the pool']\n"


def test_pickling_keeps_the_weights_and_the_options(toy_nlp):
    toy_nlp.get_pipe("fast_dep").n_threads = 3
    copy = pickle.loads(pickle.dumps(toy_nlp))
    assert parse_all(copy) == parse_all(toy_nlp)
    assert copy.get_pipe("fast_dep").n_threads == 3


def test_several_python_threads(toy_nlp):
    def work(_):
        return [annotations(doc) for doc in toy_nlp.pipe(map(toy.bare, docs), batch_size=7)]

    docs = list(map(toy_nlp.make_doc, TEXTS))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(12))) == [parse_all(toy_nlp)] * 12


def test_memory_zones(toy_nlp):
    with toy_nlp.memory_zone():
        first = parse_all(toy_nlp)
    n_strings = len(toy_nlp.vocab.strings)
    with toy_nlp.memory_zone():
        toy_nlp(" ".join(f"word{number}" for number in range(500)))
    assert len(toy_nlp.vocab.strings) == n_strings
    assert parse_all(toy_nlp) == first


def test_one_failing_doc_spares_its_batch(toy_nlp, monkeypatch):
    parser, failed = toy_nlp.get_pipe("fast_dep"), []
    predict = parser.predict

    def predict_or_fail(docs):
        if any(doc.text == "bad" for doc in docs):
            raise MemoryError
        return predict(docs)

    monkeypatch.setattr(parser, "predict", predict_or_fail)
    texts = [TEXTS[0], "bad", TEXTS[1]]
    with pytest.raises(MemoryError):
        list(toy_nlp.pipe(texts))
    toy_nlp.set_error_handler(lambda name, pipe, docs, error: failed.extend(docs))
    parsed = list(toy_nlp.pipe(texts))
    assert [doc.text for doc in failed] == ["bad"]
    assert [doc.text for doc in parsed if doc.has_annotation("DEP")] == TEXTS[:2]


def test_a_batch_s_error_is_reported_though_each_doc_parses_alone(toy_nlp, monkeypatch):
    parser, errors = toy_nlp.get_pipe("fast_dep"), []
    predict = parser.predict

    def predict_only_one(docs):
        if len(docs) > 1:
            raise MemoryError
        return predict(docs)

    monkeypatch.setattr(parser, "predict", predict_only_one)
    with pytest.raises(MemoryError):
        list(toy_nlp.pipe(TEXTS[:3]))
    toy_nlp.set_error_handler(lambda name, pipe, docs, error: errors.append((len(docs), error)))
    assert [doc.has_annotation("DEP") for doc in toy_nlp.pipe(TEXTS[:3])] == [True] * 3
    assert [(n, type(error)) for n, error in errors] == [(3, MemoryError)]


@pytest.mark.parametrize("direction", [-1, 1])
def test_writing_a_very_deep_tree(toy_nlp, direction):
    parser, length = toy_nlp.get_pipe("fast_dep"), 200_000
    doc = one_sentence(toy_nlp, length)
    chain = parser.predict([doc])
    chain.heads = (numpy.arange(length, dtype="int32") + direction).clip(0, length - 1)
    chain.columns["deprels"].codes[:] = chain.heads != numpy.arange(length)
    parser.set_annotations([doc], chain)
    root = doc[-1 if direction == 1 else 0]
    assert (root.left_edge.i, root.right_edge.i) == (0, length - 1)


def test_predictions_for_other_docs_are_refused(toy_nlp):
    parser = toy_nlp.get_pipe("fast_dep")
    with pytest.raises(ValueError, match="made for other Docs"):
        parser.set_annotations([toy_nlp.make_doc("a")], parser.predict([toy_nlp.make_doc("a b")]))


def job_of_one_sentence(nlp, length):
    doc_parser = nlp.get_pipe("fast_dep").doc_parser
    engine, words = doc_parser.core.engine, doc_parser.read([one_sentence(nlp, length)]).words
    job = Job(engine.decoder, words, False)
    return job, lambda: job.parse(0, length, engine.beam(1))


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs interval timers")
def test_a_signal_stops_the_native_loops_inside_one_sentence(toy_nlp):
    job, parse = job_of_one_sentence(toy_nlp, length := 300_000)
    labels = job.outputs["labels"]
    labels[:] = 0

    def interrupt_once_begun(*_):
        if labels.any():
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGALRM, interrupt_once_begun)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.0005, 0.0005)
            parse()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert numpy.count_nonzero(labels) < length - 1


def test_a_failure_on_one_thread_stops_the_tagger_or_the_encoder_on_another(toy_nlp):
    job, parse = job_of_one_sentence(toy_nlp, 40_000)
    has_begun = threading.Event()

    def parse_after_the_failure():
        has_begun.set()
        with suppress(InterruptedError):
            while True:
                stop_if_cancelled()
        parse()

    def fail():
        has_begun.wait()
        raise KeyError("first")

    with pytest.raises(KeyError, match="first"):
        share([parse_after_the_failure, fail], 2)
    assert not job.outputs["labels"].any()
