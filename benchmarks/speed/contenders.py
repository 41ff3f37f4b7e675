"""The parsers that `compare.py` runs. Each lives in a process of its own."""

import os
import time
from pathlib import Path
from typing import NamedTuple

import psutil
import spacy
from thinc.api import NumpyOps, set_current_ops

from benchmarks.common import fresh_docs, read_gold, ten_sentence_texts
from spacy_fastdep.formats.conllu.sentence import DEPREL, FORM, HEAD, Sentence, words_and_spaces
from spacy_fastdep.pipeline.loading import fast_parsers, load_pipeline
from spacy_fastdep.pipeline.sentences import parse_sentences
from spacy_fastdep.treebanks.scoring import score


class Setting(NamedTuple):
    batch_size: int | None = 1000  # None: one sentence a call of nlp(doc)
    threads: int = 1
    passes: int = 1
    beam: int = 1
    analyzes: bool = True  # whether ours also gives lemmas and features


class Pipeline:
    def __init__(self, model: str, gold: Path, option: object) -> None:
        sentences = read_gold(gold)
        self.texts = ten_sentence_texts(sentences)
        self.sentences = [words_and_spaces(sentence) for sentence in sentences]
        self.memory_before = psutil.Process().memory_info().rss
        started = time.perf_counter()
        self.nlp = self.load(model, option)
        self.load_seconds = time.perf_counter() - started

    def load(self, model: str, option: object) -> spacy.Language:
        raise NotImplementedError

    def words_a_second(self, setting: Setting) -> float:
        nlp, size, seconds, n_words = self.nlp, setting.batch_size, 0.0, 0
        self._apply(setting)
        for _ in range(setting.passes):
            docs = fresh_docs(nlp, self.texts if size else self.sentences)
            started = time.perf_counter()
            for _ in nlp.pipe(docs, batch_size=size) if size else map(nlp, docs):
                pass
            seconds += time.perf_counter() - started
            n_words += sum(map(len, docs))
        return n_words / seconds

    def _apply(self, setting: Setting) -> None:
        for parser in fast_parsers(self.nlp):
            parser.n_threads, parser.beam = setting.threads, setting.beam
            parser.set_lemmas = parser.set_morph = setting.analyzes

    def costs(self) -> tuple[float, float]:
        """The megabytes added to the process so far, and the seconds that loading took."""
        return (psutil.Process().memory_info().rss - self.memory_before) / 1e6, self.load_seconds

    def las(self, gold: Path, setting: Setting) -> float:
        self._apply(setting)
        self.nlp.batch_size = 256
        sentences = read_gold(gold)
        return (
            score(sentences, parse_sentences(self.nlp, map(Sentence.untagged, sentences)))
            .metrics["LAS"]
            .f1
        )

    def tokenizer_speed(self) -> float:
        texts = [doc.text for doc in fresh_docs(self.nlp, self.texts)]
        started = time.perf_counter()
        n_tokens = sum(map(len, self.nlp.tokenizer.pipe(texts)))
        return n_tokens / (time.perf_counter() - started)


class Ours(Pipeline):
    def load(self, model: str, kernel: object) -> spacy.Language:
        if kernel:
            os.environ["FASTDEP_ISA"] = str(kernel)
        return load_pipeline(model)


class Spacy(Pipeline):
    def load(self, model: str, at_its_fastest: object) -> spacy.Language:
        if at_its_fastest:
            set_current_ops(NumpyOps(use_blis=False))
        return spacy.load(model, enable=["tok2vec", "parser"])


class Udpipe:
    """It tags and parses. Unlike the others, it is given the sentences."""

    # It is slow enough for a part of the text to time it well.
    TIMED_SHARE = 4

    def __init__(self, model: str, gold: Path, beam: int) -> None:
        from ufal import udpipe

        self.udpipe, self.options = udpipe, f"beam_search={beam}"
        self.model = udpipe.Model.load(model)
        if self.model is None:
            raise SystemExit(f"cannot load the UDPipe model {model}")
        self.sentences = read_gold(gold)[:: self.TIMED_SHARE]

    def words_a_second(self, setting: Setting) -> float:
        return sum(len(one.words) for one in self.sentences) / self._parse(self.sentences)

    def las(self, gold: Path, setting: Setting) -> float:
        self._parse(parsed := read_gold(gold))
        return score(read_gold(gold), parsed).metrics["LAS"].f1

    def _parse(self, sentences: list[Sentence]) -> float:
        """Fills in the trees, and returns the seconds spent inside UDPipe."""
        seconds = 0.0
        for sentence in sentences:
            own = self.udpipe.Sentence()
            for row in sentence.words:
                own.addWord(row[FORM])
            started = time.perf_counter()
            self.model.tag(own, self.model.DEFAULT)
            self.model.parse(own, self.options)
            seconds += time.perf_counter() - started
            for row, word in zip(sentence.words, list(own.words)[1:], strict=True):
                row[HEAD], row[DEPREL] = str(word.head), word.deprel
        return seconds


_resident: list = []


def start(kind: type, *arguments: object) -> None:
    _resident.append(kind(*arguments))


def call(method: str, *arguments: object) -> object:
    return getattr(_resident[0], method)(*arguments)
