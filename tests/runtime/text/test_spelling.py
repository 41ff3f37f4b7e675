import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spacy_fastdep.runtime.text.speller import Speller
from spacy_fastdep.runtime.text.spelling import affix_keys, plain, shape_key, word_key, word_shape

WORDS = st.text("aAzZ019,-", min_size=1, max_size=9) | st.text("aB1.@[`{/\0é", min_size=1)
WORDS |= st.text(min_size=1) | st.text("aΣσİß'.\u0301\u00ad\ufe0f’—…ﬁﾃﾞ간가ㄱㅏ食ヒ😀", min_size=1)


@settings(max_examples=300)
@given(st.lists(WORDS, max_size=8), st.lists(WORDS, max_size=3))
@example(["WWW.a", "McDonald", "a" * 256, "aB" * 129, "1,5-a", "``", "''"], ["HTTPS://1", "`"])
@example(["«", "”", '"'], ["»", "««"])
@example(["...", "a"], ["…가", "食"])
def test_the_fast_spelling_follows_the_plain_rules(known, unknown):
    def keys(word, by_script=True):
        key = word_key(plain(word))
        shape = word_shape(word) if by_script else shape_key(plain(word), False)
        return [key, shape, *affix_keys(key, by_script)]

    words = {key: row for row, key in enumerate({keys(word)[0] for word in known}, 1)}
    affixes = {key for word in known for key in keys(word)[1:]} - {""}
    affixes = {"": 0} | {key: row for row, key in enumerate(affixes, 1)}
    speller = Speller(words, affixes)
    for word in known + unknown:
        key, *others = keys(word)
        # A key by script that the model lacks gives way to the plain one.
        pairs = zip(others, keys(word, by_script=False)[1:], strict=True)
        expected = [words.get(key, 0), *(affixes.get(a, affixes.get(b, 0)) for a, b in pairs)]
        assert speller.features(word) == expected
        assert speller.affix_table((key,)).tolist() == [expected[2:]]


@pytest.mark.parametrize(
    ("word", "shape"),
    [("食べる", "#chh"), ("コーヒー", "#kk"), ("人々", "#cc"), ("3月", "#dc"), ("ภาษา", "#aa")],
)
def test_a_shape_tells_the_scripts_of_japanese_apart(word, shape):
    assert shape_key(word) == shape


def test_hangul_words_that_end_in_one_letter_share_a_suffix():
    went, ate, will_go = (set(affix_keys(word)) - {""} for word in ("간", "먹은", "갈"))
    assert len(went & ate) == 1 and not went & will_go


@pytest.mark.parametrize("word", ["食べる", "コーヒー", "학교에서는"])
def test_a_model_that_lacks_those_keys_reads_the_plain_ones(word):
    keys = [shape_key(word, False), *affix_keys(word, False)]
    rows = {key: row for row, key in enumerate(dict.fromkeys(["", *keys]))}
    assert Speller({}, rows).features(word)[1:] == [rows[key] for key in keys]
    assert keys[0] == "#aa" and keys[2] == f"<{word[:3]}"
