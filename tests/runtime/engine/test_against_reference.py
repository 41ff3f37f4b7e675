from itertools import pairwise, product

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import toy
from support.networks import (
    N_WORDS,
    any_tables,
    any_words,
    assert_same_parses,
    random_tables,
    random_words,
)
from support.trees import is_projective, is_tree

from spacy_fastdep.errors import UserError
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.pipeline.docs.conllu import gold_docs
from spacy_fastdep.runtime.engine import reference
from spacy_fastdep.runtime.engine.beam import HORIZON
from spacy_fastdep.runtime.engine.cpu.instruction_sets import supported_kernels
from spacy_fastdep.runtime.engine.cpu.runner import KERNELS, SHARED_RUN, CpuEngine, choose_kernel
from spacy_fastdep.runtime.engine.tables import build_tables
from spacy_fastdep.runtime.weights import export


@settings(max_examples=300)
@given(any_tables, st.integers(0, 10**6), st.integers(1, 90))
def test_every_kernel_gives_the_reference_parse(tables, seed, length):
    words = random_words(seed, length, tables.parser.shapes.get("tags", [0])[0] // 2)
    expected = reference.parse(tables, words)
    for kernel in supported_kernels():
        assert_same_parses(CpuEngine(tables, kernel).parse(words, with_entities=True), expected)


@given(any_tables, st.integers(0, 10**6), st.integers(1, 40), st.sampled_from([2, 3, 4, 32]))
def test_every_kernel_gives_the_reference_parse_with_a_beam(tables, seed, length, beam):
    words = random_words(seed, length, tables.parser.shapes.get("tags", [0])[0] // 2)
    expected = reference.parse(tables, words, beam)
    for kernel in supported_kernels():
        assert_same_parses(CpuEngine(tables, kernel).parse(words, beam=beam), expected)


def test_a_beam_is_settled_now_and_then_in_a_very_long_sentence():
    tables, words = random_tables(3, loudness=0.6), random_words(3, HORIZON + 50)
    words.starts[1:] = -1
    found = CpuEngine(tables).parse(words, beam=3)
    assert_same_parses(found, reference.parse(tables, words, 3))
    assert (found["heads"] != CpuEngine(tables).parse(words)["heads"]).any()


def test_a_beam_gives_the_greedy_probabilities_where_it_never_hesitates(toy_nlp):
    parser = toy_nlp.get_pipe("fast_dep")
    words = parser.doc_parser.read([toy_nlp.make_doc("the otter sees the grey frog .")]).words
    greedy, searched = (parser.core.engine.parse(words, 1, True, beam) for beam in (1, 4))
    assert_same_parses(searched, greedy)
    numpy.testing.assert_allclose(searched["probabilities"], greedy["probabilities"], 1e-5)
    assert (greedy["probabilities"] < 1).all()


@settings(max_examples=50)
@given(any_tables, any_words, st.sampled_from([1, 4]))
def test_any_weights_give_projective_trees_and_probabilities(tables, words, beam):
    parses = CpuEngine(tables).parse(words, with_probabilities=True, beam=beam)
    assert ((parses["probabilities"] >= 0) & (parses["probabilities"] <= 1)).all()
    for start, end in pairwise([*numpy.flatnonzero(parses["starts"] == 1), len(parses["starts"])]):
        heads = (parses["heads"][start:end] - start).tolist()
        assert is_tree(heads) and is_projective(heads)
        assert (parses["labels"][start:end] == 0).tolist() == [h == w for w, h in enumerate(heads)]


def test_every_thread_count_gives_the_reference_parse(toy_blocks):
    encoder = toy_blocks.get("encoder", {}) | {"width": 16}
    tables, words = (
        random_tables(1, **toy_blocks | {"encoder": encoder}),
        random_words(1, 4 * SHARED_RUN + 7),
    )
    words.starts[SHARED_RUN - 5 : 2 * SHARED_RUN + 5] = -1  # a sentence that spans a whole chunk
    expected = reference.parse(tables, words)
    for kernel, n_threads in product(supported_kernels(), [1, 2, 3, 16]):
        assert_same_parses(CpuEngine(tables, kernel).parse(words, n_threads), expected)


@pytest.mark.slow
def test_the_bundled_model_gives_the_reference_parse_on_real_text(english, ewt):
    parser = english.get_pipe("fast_dep")
    docs = gold_docs(english.vocab, list(read_conllu(ewt("dev"), Faults()))[::8], 10)
    words = parser.doc_parser.read(list(map(toy.bare, docs))).words
    tables = build_tables(export(parser.core.saved))
    expected = reference.parse(tables, words)
    for kernel in supported_kernels():
        assert_same_parses(CpuEngine(tables, kernel).parse(words, n_threads=2), expected)


@pytest.mark.parametrize("row", [-1, N_WORDS])
def test_a_row_outside_the_tables_is_refused(row):
    words = random_words(0, 5)
    words.features[2, 0] = row
    with pytest.raises(ValueError, match="outside the model's tables"):
        CpuEngine(random_tables(0)).parse(words)


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_variable_forces_a_kernel_or_says_why_not(kernel, monkeypatch):
    monkeypatch.setenv("FASTDEP_ISA", kernel)
    if kernel in supported_kernels():
        assert CpuEngine(random_tables(0)).kernel == kernel
    else:
        with pytest.raises(UserError, match=f"FASTDEP_ISA={kernel} is not supported"):
            choose_kernel()


def test_an_unknown_kernel_is_named(monkeypatch):
    monkeypatch.setenv("FASTDEP_ISA", "sse9")
    with pytest.raises(UserError, match="sse9 is unknown: use one of scalar, avx2"):
        choose_kernel()
