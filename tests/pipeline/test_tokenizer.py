import json
import pickle
import re
from itertools import pairwise
from pathlib import Path

import pytest
import spacy
from hypothesis import example, given, settings
from hypothesis import strategies as st
from spacy.attrs import NORM, ORTH
from spacy.tokens import DocBin
from support import variants
from support.commands import python
from support.tokenizers import BITS, is_visible, shown, tokenizer
from support.trees import annotations, assert_sound

import spacy_fastdep
from spacy_fastdep import Parser
from spacy_fastdep.annotations import encoded
from spacy_fastdep.pipeline.tokenizer import install
from spacy_fastdep.runtime.text.tokenizer.expansions import Expansion
from spacy_fastdep.runtime.text.tokenizer.model import Tokenizer

FORMAT_2 = Path(__file__).parents[1] / "data" / "format-2"
FORMAT_3 = FORMAT_2.with_name("format-3")
TEXTS = ["I don't know.  Zoë's e-mail\n\nis a@b.org, gimme it ", "", " ", "Hi"]
FUSED = "The roof ofda house is red. Ofda two, I saw one."
PIECES = st.sampled_from(["ofda", "don't", "Dr.", " ", " ", "\n", ".", "the", "é"]) | st.text()


@pytest.fixture(scope="module")
def nlp():
    return spacy_fastdep.load("en_ewt_fast")


@pytest.fixture(scope="module")
def fusing(tmp_path_factory):
    """A saved pipeline in whose English "ofda" is "of" and "the", as French "du" is two words."""
    nlp, folder = spacy_fastdep.load("en_ewt_fast"), tmp_path_factory.mktemp("fusing")
    rules = [Expansion("ofda", False, ("of", "the"))]
    install(nlp, Tokenizer(nlp.tokenizer.saved.tokenizer.arrays, expansions=rules))
    nlp.to_disk(folder)
    return folder


def words(doc):
    return [token.text for token in doc]


def test_a_loaded_pipeline_has_the_treebanks_tokens(nlp):
    assert words(nlp("I can't e-mail.")) == ["I", "ca", "n't", "e-mail", "."]
    assert nlp.config["nlp"]["tokenizer"]["@tokenizers"] == "spacy_fastdep.Tokenizer.v1"


def test_add_pipe_and_the_web_model_keep_spacys_tokens():
    added = spacy.blank("en")
    added.add_pipe("fast_dep")
    for nlp in (added, spacy_fastdep.load("en_web_fast")):
        assert words(nlp("an e-mail")) == ["an", "e", "-", "mail"]


def test_docs_spell_any_text_and_hold_the_parsers_parse(fusing):
    nlp, parser = spacy.load(fusing), Parser.load(fusing)

    @given(st.lists(st.lists(PIECES, max_size=12).map("".join), max_size=3))
    @example(["ofdaofdaofda00 0\nDr.\nofda.00000"])
    def check(texts):
        docs, expected = list(nlp.pipe(texts)), parser.parse(texts).to_docs(nlp.vocab)
        assert [doc.text for doc in docs] == texts
        assert list(map(annotations, docs)) == list(map(annotations, expected))
        assert [doc.user_data for doc in docs] == [doc.user_data for doc in expected]
        for doc in docs:
            assert_sound(doc)

    check()


def test_a_token_that_does_not_spell_its_words_lists_them(fusing):
    doc = spacy.load(fusing)(FUSED)
    token, house = doc[2], doc[3]
    assert (token.text, token.pos_, token.dep_, token.head) == ("ofda", "ADP", "case", house)
    found = [(one["form"], one["upos"], one["deprel"], one["head"]) for one in token._.mwt_words]
    assert found == [("of", "ADP", "case", 3), ("the", "DET", "det", 3)]
    assert house._.mwt_words is None
    (again,) = DocBin(store_user_data=True, docs=[doc]).get_docs(doc.vocab)
    assert [one["form"] for one in again[2]._.mwt_words] == ["of", "the"]


def test_a_merged_token_is_no_longer_read_as_those_words(fusing):
    nlp = spacy.load(fusing)
    doc = nlp.make_doc(FUSED)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:4])
    assert nlp.get_pipe("fast_dep").predict([doc]).n_words == len(doc) + 1


def test_a_larger_pipeline_writes_the_same_multiword_tokens(fusing, tmp_path):
    nlp, texts = spacy.load(fusing), [FUSED, "We don't know."]
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": "unmet"}])
    nlp.to_disk(tmp_path)
    alone = Parser.load(fusing).parse(texts).to_conllu()
    assert "3-4\tofda" in alone and "2-3\tdon't" in alone
    assert Parser.load(tmp_path).parse(texts).to_conllu() == alone


def test_special_cases_are_kept_wherever_the_pipeline_goes(tmp_path):
    nlp = spacy_fastdep.load("en_ewt_fast")
    nlp.tokenizer.add_special_case("gimme", [{ORTH: "gimm", NORM: "give"}, {"ORTH": "e"}])
    nlp.to_disk(tmp_path)
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for one in (nlp, spacy.load(tmp_path), from_bytes, pickle.loads(pickle.dumps(nlp))):
        assert [token.norm_ for token in one("(gimme)")] == ["(", "give", "e", ")"]
        assert annotations(one(TEXTS[0])) == annotations(nlp(TEXTS[0]))
    assert Parser.load(tmp_path).parse(["gimme"]).to_arrow()["words"].to_pylist() == [["gimm", "e"]]


@pytest.mark.parametrize("tokens", [[{ORTH: "a"}], [{NORM: "ab"}], [{ORTH: "ab", "LEMMA": "x"}]])
def test_a_wrong_special_case_is_refused(nlp, tokens):
    with pytest.raises(ValueError, match="special case 'ab'"):
        nlp.tokenizer.add_special_case("ab", tokens)


@pytest.mark.parametrize("name", ["en_ewt_fast", "en_web_fast", "fr_sequoia_fast"])
def test_a_special_case_is_found_inside_a_word_only_where_it_stands_apart(name):
    plain = tokenizer(name)
    cases = ["<br>", "[SEP]", "&nbsp;", "gimme", "U.S.", "--", "/"]
    own = plain.with_special_cases({case: [case] for case in cases[:-1]})
    for text, expected in {
        "a<br>b": "a <br> b",
        "é<br><br>1<br>so!<br>": "é <br> <br> 1 <br> so ! <br>",
        "x[SEP]y&nbsp;z": "x [SEP] y &nbsp; z",
        "gimme/gimme": "gimme / gimme",
        "www.a.org<br>b": "www.a.org <br> b",
    }.items():
        assert shown(own, text) == expected
    for text in ("gimmes", "égimme", "U.S.A.", "-----", "a<br>\u0301b", "gimme@a.org"):
        assert shown(own, text) == shown(plain, text)
    for whole in ("http://a.org/gimme--b", "12/31/2020"):
        assert shown(plain.with_special_cases({case: [case] for case in cases}), whole) == whole

    @settings(max_examples=40)
    @given(st.lists(st.lists(st.sampled_from(cases + BITS + [" "])).map("".join), max_size=3))
    def check(texts):
        data, ends = encoded(texts)
        spans, _, bounds, _ = own.split(data, ends)
        for text, start, (first, end) in zip(texts, [0, *ends], pairwise(bounds), strict=False):
            assert (spans[first:end] - start).tolist() == own.split(*encoded([text]))[0].tolist()
            found = "".join(token for token, _ in own.tokens(text)).replace(" ", "")
            assert found == "".join(filter(is_visible, text.split()))

    check()


@pytest.mark.parametrize(
    "name",
    ["prefix_search", "suffix_search", "infix_finditer", "token_match", "url_match", "rules"],
)
def test_spacys_rules_are_refused_with_the_way_to_get_them(nlp, name):
    with pytest.raises(ValueError, match=f'`{name}`.*tokenizer="spacy"'):
        setattr(nlp.tokenizer, name, None)
    with pytest.raises(AttributeError, match=f'`{name}`.*tokenizer="spacy"'):
        getattr(nlp.tokenizer, name)


def test_spacys_tokenizer_can_be_had_and_changed():
    nlp = spacy_fastdep.load("en_ewt_fast", tokenizer="spacy")
    nlp.tokenizer.infix_finditer = re.compile("~").finditer
    assert words(nlp("e-mail a~b")) == ["e-mail", "a", "~", "b"]


def test_a_saved_pipeline_parses_with_the_tokenizer_that_it_holds(tmp_path):
    def tokens(folder, **options):
        return Parser.load(folder, **options).parse(["e-mail"]).to_arrow()["words"][0].as_py()

    added = spacy.blank("en")
    added.add_pipe("fast_dep")
    added.to_disk(tmp_path / "added")
    whole = spacy_fastdep.load("en_ewt_fast")
    whole.to_disk(tmp_path / "own")
    whole.add_pipe("sentencizer")
    whole.to_disk(tmp_path / "larger")
    assert tokens(tmp_path / "added") == ["e", "-", "mail"]
    for folder in (tmp_path / "own", tmp_path / "larger"):
        assert tokens(folder) == ["e-mail"]
        assert tokens(folder, tokenizer="spacy") == ["e", "-", "mail"]


def test_a_damaged_tokenizer_file_is_named(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    (tmp_path / "tokenizer").write_bytes((tmp_path / "tokenizer").read_bytes()[:-9])
    for load in (spacy.load, Parser.load):
        with pytest.raises(ValueError, match="tokenizer: it is cut short"):
            load(tmp_path)


def test_a_tokenizer_that_has_learned_nothing_says_so():
    nlp = spacy.blank(
        "pl", config={"nlp": {"tokenizer": {"@tokenizers": "spacy_fastdep.Tokenizer.v1"}}}
    )
    with pytest.raises(ValueError, match="has learned nothing"):
        nlp("Hallo")


@pytest.mark.slow
def test_a_saved_pipeline_needs_no_import_and_runs_in_spawned_processes(fusing):
    script = f"""
import multiprocessing, spacy
multiprocessing.set_start_method("spawn")
docs = spacy.load({str(fusing)!r}).pipe([{FUSED!r}] * 2, n_process=2, batch_size=1)
print(*(word["deprel"] for doc in docs for word in doc[2]._.mwt_words))
"""
    assert python("-c", script).stdout.split() == ["case", "det"] * 2


def test_format_2_opens_and_parses_as_it_did():
    nlp, parser = spacy.load(FORMAT_2 / "tables"), Parser.load(FORMAT_2 / "tables")
    for text, expected in json.loads((FORMAT_2 / "tables.json").read_text("utf-8")).items():
        assert annotations(nlp(text)) == list(map(tuple, expected))
        assert annotations(*parser.parse([text]).to_docs(nlp.vocab)) == annotations(nlp(text))


def test_format_3_opens_and_parses_as_it_did():
    nlp = spacy.load(FORMAT_3 / "tables")
    for text, expected in json.loads((FORMAT_3 / "tables.json").read_text("utf-8")).items():
        assert annotations(nlp(text)) == list(map(tuple, expected))
    assert nlp.get_pipe("fast_dep").credits.license == nlp.meta["license"] == "MIT"


def test_a_models_own_tok2vec_reads_the_words_of_a_multiword_token(fusing):
    nlp = variants.trained(variants.OWNED, steps=0)
    install(nlp, spacy.load(fusing).tokenizer.saved.tokenizer)
    fused, spelled = (
        nlp.get_pipe("fast_dep").doc_parser.read([nlp.make_doc(text)]).words.vectors
        for text in ("The roof ofda  house", "The roof of the  house")
    )
    assert fused.shape == (5, 16) and (fused == spelled).all()
