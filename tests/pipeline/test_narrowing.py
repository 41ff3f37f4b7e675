import re
from string import ascii_letters

import spacy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from spacy_fastdep.pipeline.spacy_tokens.narrowing import Narrower

ATOMS = [*"abA1-.^$", "é", "[ab]", "[^a]", "[^a1]", r"\d", r"\W", r"\b", r"\1", "(?<=a)", "(?<!1)"]
FORMS = ["{}{}", "{}|{}", "({}){}", "(?:{})+{}", "({})*?{}", "({})?{}", "(?={}){}", "(?!{}){}"]
FORMS += ["(?i:{}){}", "(?:{}){{2}}{}", "(?a:{}){}"]
sources = st.recursive(
    st.sampled_from(ATOMS),
    lambda parts: st.builds(str.format, st.sampled_from(FORMS), parts, parts),
    max_leaves=6,
)


def spans(pattern, text):
    return [found.span() for found in pattern.finditer(text)] if pattern else []


@settings(max_examples=500)
@given(sources, st.sampled_from([0, re.IGNORECASE, re.ASCII]), st.text("abA1-é", max_size=6))
def test_the_matches_stay_the_same(source, flags, text):
    try:
        pattern = re.compile(source, flags)
    except re.error:
        assume(False)
    assert spans(Narrower(pattern).within(text), text) == spans(pattern, text)


def test_no_english_suffix_is_sought_among_letters():
    suffixes = Narrower(spacy.blank("en").tokenizer.suffix_search.__self__)
    assert suffixes.within(ascii_letters) is None
    with_stop = suffixes.within(ascii_letters + ".")
    assert with_stop.search("end.") and not with_stop.search("end,")
