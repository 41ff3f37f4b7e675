"""Threads, blocks and the state of the lexicon change nothing. The sanitizers run these too."""

import io
import multiprocessing
import os
import pickle
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pyarrow
import pytest
from support import inflected
from support.tokenizers import BITS, SPACES, tokenizer

from spacy_fastdep import Parser
from spacy_fastdep.errors import UserError
from spacy_fastdep.formats import arrow
from spacy_fastdep.formats.jsonl import write_jsonl
from spacy_fastdep.runtime import blocks, inputs
from spacy_fastdep.runtime.annotator import CoreAnnotator
from spacy_fastdep.runtime.core import ParserCore
from spacy_fastdep.runtime.text import lexicon
from spacy_fastdep.threads import share

WORDS = [*BITS, "du", "des", "20 000", "e\u0301te\u0301", "ﬁn\u200b", "the", "ferries", ".", "Σ"]


@cache
def texts():
    chance = random.Random(0)

    def text(n_words):
        words = (chance.choice([*WORDS, str(chance.randrange(999))]) for _ in range(n_words))
        return "".join(word + chance.choice([" "] * 40 + SPACES) for word in words)

    return [text(n_words) for n_words in [0, *range(0, 200, 3), 9000, 0, 5, 0]]


def parser(n_threads, beam=1):
    core = inflected.pipeline().get_pipe("fast_dep").core
    return Parser(CoreAnnotator(core, tokenizer("french"), n_threads, beam=beam))


def every_output(result):
    write_jsonl(result._annotations, jsonl := io.BytesIO(), n_threads=result._n_threads)
    return result.to_conllu(), jsonl.getvalue(), result.to_arrow(), result.to_arrow("words")


@pytest.mark.parametrize(("arena_bytes", "beam"), [(32 << 20, 1), (20_000, 1), (200_000, 2)])
def test_eight_threads_give_the_output_of_one(arena_bytes, beam, monkeypatch):
    expected = every_output(parser(1, beam).parse(texts()))
    monkeypatch.setattr(blocks, "MIN_BLOCK", 256)
    monkeypatch.setattr(arrow, "_MIN_CHUNK", 256)
    monkeypatch.setattr(lexicon, "ARENA_BYTES", arena_bytes)
    assert every_output(parser(8, beam).parse(texts())) == expected


def test_eight_callers_may_share_a_parser():
    expected, shared = parser(1).parse(texts()).to_conllu(), parser(2)
    with ThreadPoolExecutor(8) as callers:
        found = set(callers.map(lambda _: shared.parse(texts()).to_conllu(), range(8)))
    assert found == {expected}


def test_all_threads_share_the_sentences_of_one_long_text(monkeypatch):
    asked, parts = [], ParserCore.parts
    monkeypatch.setattr(
        ParserCore, "parts", lambda *given: asked.append(given[-1]) or parts(*given)
    )
    parser(4).parse([" ".join(texts())])
    assert [options.n_threads for options in asked] == [4]


@pytest.mark.parametrize("kind", ["string", "large_string"])
def test_an_arrow_array_is_read_where_it_lies(kind):
    given = pyarrow.array(["unread", *texts()[:9], "unread"], kind)[1:-1]
    own = inputs.texts_of(given, 10**6)
    assert pyarrow.py_buffer(own.data).address == given.buffers()[2].address + len("unread")
    with_null = pyarrow.chunked_array([given, pyarrow.array([None, "a"], kind)])
    for array in given, with_null:
        expected = every_output(parser(1).parse(array.to_pylist()))
        found = parser(1).parse(array)
        assert every_output(found) == every_output(pickle.loads(pickle.dumps(found))) == expected
    with pytest.raises(UserError, match="at most 10 characters"):
        inputs.texts_of(given, 10)


def test_an_arrow_array_that_is_not_utf8_is_refused():
    broken = pyarrow.array([b"fine", b"\xe2\x80"]).view(pyarrow.string())
    with pytest.raises(UserError, match="not a valid array of strings.*index 1"):
        parser(1).parse(broken)


def meet_on_two_threads():
    barrier = threading.Barrier(2)
    return sorted(share([lambda: barrier.wait(60)] * 2, 2))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_the_pool_survives_a_fork():
    assert meet_on_two_threads() == [0, 1]
    child = multiprocessing.get_context("fork").Process(target=meet_on_two_threads)
    child.start()
    child.join()
    assert child.exitcode == 0 and meet_on_two_threads() == [0, 1]
