import os
import pickle
import re

import cupy
import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import toy
from support.networks import N_WORDS, any_tables, assert_same_parses, random_tables, random_words
from thinc.api import get_current_ops, use_ops

from benchmarks.gpu.timing import CHECKED_MODELS
from spacy_fastdep import Parser, pretrained
from spacy_fastdep.errors import UserError
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.runtime import blocks
from spacy_fastdep.runtime.engine import reference
from spacy_fastdep.runtime.engine.cpu.runner import CpuEngine
from spacy_fastdep.runtime.engine.cuda import network, runner
from spacy_fastdep.runtime.engine.cuda.runner import GpuEngine
from spacy_fastdep.treebanks.raw_text import raw_paragraphs

SCAN = {"encoder": {"kind": "scan", "width": 32}}
BILSTM = {"encoder": {"kind": "bilstm", "width": 16, "scaffold": True}}
SAMPLES = {
    "en": ["Ada Lovelace didn't reach Paris until May 1843. Who had told the Times?", "Stop!"],
    "fr": ["Les loutres du fleuve n'ont rien mangé. Elles dorment au soleil.", "Viens !"],
    "pt": ["As lontras do rio não comeram nada. Dormem na margem.", "Venha!"],
    "ja": ["川のカワウソは何も食べなかった。今は岸で寝ている。", "来て！"],
}


@pytest.fixture
def launches(monkeypatch):
    """The size of each piece that goes to the device."""
    sizes, parse = [], network.DeviceNetwork.parse

    def counted(self, words, *extras):
        sizes.append(len(words.starts))
        return parse(self, words, *extras)

    monkeypatch.setattr(network.DeviceNetwork, "parse", counted)
    return sizes


@settings(max_examples=150)
@given(any_tables, st.integers(0, 10**6), st.integers(1, 90), st.booleans())
def test_any_model_gives_the_reference_parse(tables, seed, length, with_probabilities):
    words = random_words(seed, length, tables.parser.shapes.get("tags", [0])[0] // 2)
    found = GpuEngine(CpuEngine(tables)).parse(
        words, with_probabilities=with_probabilities, with_entities=True
    )
    assert_same_parses(found, reference.parse(tables, words))
    if with_probabilities:
        expected = CpuEngine(tables).parse(words, with_probabilities=True)["probabilities"]
        numpy.testing.assert_allclose(found["probabilities"], expected, rtol=1e-5, atol=1e-30)


@pytest.mark.parametrize("blocks", [{"window": {"size": 9}}, SCAN, BILSTM])
def test_pieces_and_long_sentences_change_nothing(blocks, monkeypatch, launches):
    monkeypatch.setattr(runner, "PIECE", 25)
    monkeypatch.setattr(runner, "MAX_SENTENCE", 30)
    tables, words = random_tables(1, **blocks), random_words(1, 1500)
    words.starts[:] = numpy.where(words.starts == 1, 1, -(numpy.arange(1500) // 100 % 2))
    words.starts[700:900] = words.starts[-50:] = -1
    given_starts = words.starts.copy()
    assert_same_parses(GpuEngine(CpuEngine(tables)).parse(words), reference.parse(tables, words))
    assert len(launches) > 3 * runner.N_STREAMS and (words.starts == given_starts).all()


def test_a_beam_is_left_to_the_cpu(launches):
    tables, words = random_tables(1, **BILSTM), random_words(1, 60)
    assert_same_parses(
        GpuEngine(CpuEngine(tables)).parse(words, beam=4), reference.parse(tables, words, 4)
    )
    assert not launches


@pytest.mark.parametrize(("blocks", "expected"), [({}, []), (BILSTM, [20])])
def test_only_a_table_model_leaves_small_batches_to_the_cpu(
    blocks, expected, monkeypatch, launches
):
    monkeypatch.setattr(runner, "MIN_WORDS", 21)
    tables, words = random_tables(1, **blocks), random_words(1, 20)
    assert_same_parses(GpuEngine(CpuEngine(tables)).parse(words), reference.parse(tables, words))
    assert launches == expected


def test_a_device_that_disagrees_with_the_cpu_is_refused(monkeypatch):
    monkeypatch.setattr(runner, "MIN_WORDS", 50)
    nlp, other = (toy.trained(steps=0, seed=seed) for seed in (0, 1))
    engine, wrong = (one.get_pipe("fast_dep").core.engine for one in (nlp, other))
    engine.cpu = wrong.cpu
    with pytest.raises(UserError, match="GPU 0 and the CPU differ in .* probe"):
        list(nlp.pipe(sentence.text() for sentence in toy.sentences(20)))


def test_a_row_outside_the_tables_never_reaches_the_device():
    words = random_words(0, 5)
    words.features[2, 0] = N_WORDS
    with pytest.raises(ValueError, match="outside the model's tables"):
        GpuEngine(CpuEngine(random_tables(0))).parse(words)


@pytest.mark.parametrize("name", CHECKED_MODELS)
def test_the_bundled_models_give_the_cpus_output_in_every_column(name, launches):
    texts = SAMPLES[pretrained.LANGUAGES[name]]
    expected = Parser.load(name).parse(texts).to_conllu()
    assert not launches
    assert Parser.load(name, gpu_id=0).parse(texts).to_conllu() == expected
    assert launches[-1] == len(re.findall(r"^\d+\t", expected, re.M))
    assert ("NE=B-" in expected) == name.startswith("en_")


@pytest.mark.parametrize("name", [*pretrained.EWT, "en_web_fast"])
def test_the_english_models_give_the_cpus_output_for_real_text(name, ewt, launches):
    texts = raw_paragraphs(list(read_conllu(ewt("dev"), Faults())))[::8]
    expected = Parser.load(name).parse(texts).to_conllu()
    assert Parser.load(name, gpu_id=0).parse(texts).to_conllu() == expected
    assert launches[-1] > 2000


def test_each_thread_sends_its_own_blocks_to_the_device(monkeypatch, launches):
    monkeypatch.setattr(blocks, "LARGE_BLOCK", 100)
    texts = [sentence.text() for sentence in toy.sentences(30)]
    expected = Parser.load().parse(texts).to_conllu()
    assert Parser.load(threads=2, gpu_id=0).parse(texts).to_conllu() == expected
    assert len(launches) > 5


def test_a_pickled_component_keeps_its_gpu_or_says_why_not(monkeypatch):
    data = pickle.dumps(toy.trained(steps=0).get_pipe("fast_dep"))
    with use_ops("numpy"):
        assert isinstance(pickle.loads(data).core.engine, GpuEngine)
        assert get_current_ops().name == "numpy"
        monkeypatch.setattr(cupy.cuda.runtime, "getDeviceCount", lambda: 0)
        with pytest.warns(UserWarning, match="will parse on the CPU.*finds no device"):
            assert isinstance(pickle.loads(data).core.engine, CpuEngine)


def test_a_forked_process_says_that_it_parses_on_the_cpu(monkeypatch, launches):
    tables, words = random_tables(1), random_words(1, 60)
    engine = GpuEngine(CpuEngine(tables))
    monkeypatch.setattr(os, "getpid", os.getppid)
    with pytest.warns(UserWarning, match="doesn't survive a fork"):
        assert_same_parses(engine.parse(words), reference.parse(tables, words))
    assert not launches
