"""What holds of every learned tokenizer, whatever it was taught."""

import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path

import numpy
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from support.tokenizers import BITS, NAMES, any_text, is_visible, shown, tokenizer

from spacy_fastdep.annotations import encoded
from spacy_fastdep.errors import UserError
from spacy_fastdep.runtime.text.tokenizer.model import Tokenizer

each_tokenizer = pytest.mark.parametrize("name", NAMES)


def afresh(name):
    return pickle.loads(pickle.dumps(tokenizer(name)))


@each_tokenizer
@given(any_text)
def test_any_string_is_rebuilt_from_its_tokens_and_the_whitespace_between(name, text):
    rest = text
    for token, words in tokenizer(name).tokens(text):
        gap, found, rest = rest.partition(token)
        assert token == token.strip() and found and not is_visible(gap)
        assert all(words) and ("".join(words) == token or len(words) > 1)
    assert not is_visible(rest)


@each_tokenizer
@given(any_text)
def test_no_grapheme_cluster_is_cut(name, text):
    chunks = text.split()
    spans = tokenizer(name).split(*encoded(chunks)).spans
    sizes = [len(one.encode()) for chunk in chunks for one in regex.findall(r"\X", chunk)]
    assert set(spans.ravel().tolist()) <= {0, *accumulate(sizes)}


@each_tokenizer
@given(st.lists(any_text, max_size=5))
def test_a_batch_gives_each_text_s_own_tokens(name, texts):
    own = tokenizer(name)
    data, ends = encoded(texts)
    spans, starts, bounds, _ = own.split(data, ends)
    for text, offset, first, end in zip(texts, [0, *ends], bounds, bounds[1:], strict=False):
        alone = own.split(*encoded([text]))
        numpy.testing.assert_equal((spans[first:end] - offset, starts[first:end]), alone[:2])


@each_tokenizer
def test_the_cache_and_threads_change_nothing(name):
    chance = random.Random(0)
    # Enough different chunks for many to share a slot, each in several contexts.
    chunks = ["".join(chance.choices(BITS, k=3)) + chance.choice(["", "."]) for _ in range(6000)]
    texts = [" ".join(chance.choices(chunks, k=20)) for _ in range(600)]
    shared = afresh(name)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(shared.tokens, texts))
    assert list(map(afresh(name).tokens, reversed(texts))) == together[::-1]
    assert [afresh(name).tokens(text) for text in texts[:5]] == together[:5]


@each_tokenizer
@pytest.mark.parametrize(
    "address",
    [
        "https://example.org/trains/winter-2021?day=sat&line=4",
        "http://en.example.org/wiki/Otter_(animal)#Diet",
        "ftp://files.example.net:2121/a,b;c/d.tar.gz",
        "www.example.co.uk/it's-here",
        "example.com",
        "ann.o'neil+news@mail-1.example.org",
        "mailto:bo_b@example.de",
    ],
)
def test_addresses_stay_whole(name, address):
    for frame in "{}", "see {}.", "({}), so", "<{}>", '"{}"!', "“{}”":
        assert (address, [address]) in tokenizer(name).tokens(frame.format(address))


def test_an_address_ends_where_japanese_goes_on():
    assert (
        "http://example.jp/a-b"
        in shown(tokenizer("japanese"), "猫はhttp://example.jp/a-bを見た").split()
    )


@each_tokenizer
def test_each_emoji_is_a_token_and_a_checksum_is_one(name):
    assert shown(tokenizer(name), "ok👍🏽👨‍👩‍👧🇫🇷🇩🇪").split()[-4:] == ["👍🏽", "👨‍👩‍👧", "🇫🇷", "🇩🇪"]
    assert len(tokenizer(name).tokens("9f86d081884c7d659a2feaa0c55ad015")) == 1


def test_special_cases():
    plain = tokenizer("en_ewt_fast")
    cases = {
        "gimme": ["gim", "me"],
        "New York": ["New York"],
        "don't": ["don't"],
        "a-b": ["a-", "b"],
    }
    own = plain.with_special_cases(cases).with_special_cases(
        {"New York City": ["New York ", "City"]}
    )
    text = "(gimme), New York City or New York! I don't gimmes a-b can't"
    expected = "( gim me ) , New_York City or New_York ! I don't gimmes a- b ca+n't"
    assert shown(own, text) == shown(pickle.loads(pickle.dumps(own)), text) == expected
    assert shown(plain, "gimme don't") == "gimme do+n't"
    assert shown(tokenizer("french").with_special_cases({"du": ["du"]}), "du au") == "du à+le"


@pytest.mark.parametrize("case", [{"ab": ["a", "c"]}, {"ab": "ab"}, {" a": [" a"]}, {"": []}])
def test_a_special_case_must_spell_its_string(case):
    with pytest.raises(UserError, match="special case"):
        tokenizer("french").with_special_cases(case)


@pytest.mark.parametrize(
    "meta, arrays, cause",
    [
        ({"features": 2}, {}, "later release"),
        ({"expansions": [["du", False, ["de"]]]}, {}, "expansions"),
        ({}, {"weights": numpy.zeros((1, 2), "int16")}, "weights has the shape"),
        ({}, {"pairs": numpy.zeros((16, 16))}, "pairs is missing, or is not an array of uint8"),
    ],
)
def test_damage_is_named(meta, arrays, cause):
    good_meta, good_arrays = tokenizer("french").to_saved()
    with pytest.raises(ValueError, match=cause):
        Tokenizer.from_saved(good_meta | meta, good_arrays | arrays)


@pytest.mark.parametrize("name", ["french", "japanese"])
def test_a_saved_tokenizer_cuts_as_it_did(name):
    """Never regenerate these files: a change to any hash or feature needs a new `FEATURES`."""
    path = Path(__file__).parents[2] / "data" / "tokenizer-1" / name
    meta, expected = json.loads(path.with_suffix(".json").read_bytes())
    with numpy.load(path.with_suffix(".npz")) as arrays:
        own = Tokenizer.from_saved(meta, arrays)
    assert {text: shown(own, text) for text in expected} == expected
