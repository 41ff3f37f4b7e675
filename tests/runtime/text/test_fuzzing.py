"""Seeded rubbish for the native tokenizer and readers. `make sanitize` watches their memory."""

import random
from contextlib import suppress

import numpy
import pytest
from support.tokenizers import BITS, NAMES, SPACES, french, tokenizer

from spacy_fastdep.annotations import Annotations, Column
from spacy_fastdep.formats.conllu.rows import read_rows, write_rows
from spacy_fastdep.runtime.text.lexicon import Lexicon
from spacy_fastdep.runtime.text.speller import Speller
from spacy_fastdep.runtime.text.tokenizer.model import Tokenizer
from spacy_fastdep.runtime.text.tokenizer.splitter import Splitter
from spacy_fastdep.runtime.text.word_finder import find_words

PIECES = [one.encode() for one in [*BITS, *SPACES, "://", "mailto:", "...", "www.", ".co.uk/"]]
PIECES += [one.encode() for one in ["\u0301", "\u200b", "\ufb03", "ﾃﾞ", "字" * 20 + "\n", "\u1161"]]
BROKEN = [b"\x80", b"\xc2", b"\xe2\x80", b"\xf0\x9f", b"\xff", b"\xed\xa0\x80", b"\xf7\xbf\xbf\xbf"]


def split_at_spaces(data, ends):
    return Splitter().split(data, ends, Lexicon())


def rubbish(chance, pieces):
    """Some texts end to end, often with a long repeat."""
    texts = [
        b"".join(
            piece * chance.choice([1] * 20 + [2, 3, 70])
            for piece in chance.choices(pieces, k=chance.randrange(25))
        )
        for _ in range(chance.randrange(4))
    ]
    return b"".join(texts), numpy.cumsum(list(map(len, texts)), dtype=int).tolist()


def check(tokens, ends):
    spans, starts, bounds, _ = tokens
    assert len(starts) == len(spans) == bounds[-1] and (spans[:, 0] < spans[:, 1]).all()
    for start, end, first, last in zip([0, *ends], ends, bounds, bounds[1:], strict=False):
        edges = [start, *spans[first:last][starts[first:last]].ravel().tolist(), end]
        assert edges == sorted(edges) and starts[first:last][:1].all()


@pytest.mark.parametrize("name", NAMES)
def test_text_and_broken_text(name):
    chance, lexicon, n_split = random.Random(name), Lexicon(Speller({"a": 1}, {"#x": 1})), 0
    own = tokenizer(name).with_special_cases({"a b": ["a ", "b"], ":-": [":", "-"]})
    for _ in range(500):
        data, ends = rubbish(chance, PIECES)
        for tokens in own.split(data, ends), split_at_spaces(data, ends):
            check(tokens, ends)
            assert len(find_words(lexicon, data, tokens, True)[0].flags) == len(tokens.spans)
        data, ends = rubbish(chance, PIECES + BROKEN)
        # What isn't UTF-8 may be refused.
        with suppress(ValueError):
            check(own.split(data, ends), ends)
            n_split += 1
    assert n_split > 250


@pytest.mark.parametrize("name", ["french", "japanese"])
def test_tables_of_random_numbers(name):
    chance, numbers = random.Random(name), numpy.random.default_rng(0)
    meta, arrays = tokenizer(name).to_saved()
    for _ in range(20):
        scrambled = {
            key: numpy.frombuffer(numbers.bytes(array.nbytes), array.dtype).reshape(array.shape)
            for key, array in arrays.items()
            if key != "character_runs" and chance.random() < 0.5
        }
        own = Tokenizer.from_saved(meta, arrays | scrambled)
        for _ in range(40):
            data, ends = rubbish(chance, PIECES)
            check(own.split(data, ends), ends)


@pytest.mark.parametrize("ends", [[3], [2, 1], [-1], [1]])
def test_ends_that_do_not_fit_are_refused(ends):
    for split in tokenizer("french").split, split_at_spaces:
        with pytest.raises(ValueError, match="ends"):
            split("é".encode(), ends)


def test_conllu_with_random_edits():
    chance, n_read = random.Random(0), 0
    good = "".join(one.to_conllu() for one in french(3))
    for _ in range(3000):
        text = good[: chance.choice([len(good)] * 5 + [chance.randrange(len(good))])]
        for _ in range(chance.randrange(4)):
            at = chance.randrange(len(text) + 1)
            new = chance.choice([*"\t\n\r_-.#01", "", "9" * 30, chance.choice(BITS + SPACES)])
            text = text[:at] + new + text[at + chance.randrange(3) :]
        if (rows := read_rows(data := text.encode())) is not None and len(rows.spans):
            n, written = len(rows.spans), []
            labels = {"deprels": Column(numpy.zeros(n, "int32"), ["root"])}
            parsed = Annotations([0, n], rows.starts, numpy.arange(n, dtype="int32"), labels)
            write_rows(data, rows, parsed, (), written.append)
            assert b"".join(written).count(b"\t0\troot\t") >= n
            n_read += 1
    assert n_read > 500
