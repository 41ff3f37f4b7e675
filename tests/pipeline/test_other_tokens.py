"""`add_pipe` outside English, after a tokenizer that is not the model's."""

import pickle
from functools import cache

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from support.edge_cases import pipeline

from benchmarks.common import read_gold
from spacy_fastdep import Parser
from spacy_fastdep.treebanks.raw_text import raw_paragraphs

TEXT = "Elle parle aux enfants du village. Peut-être viendra-t-il avec 10 000 euros."


@cache
def blank(lang):
    nlp = spacy.blank(lang)
    nlp.add_pipe("fast_dep")
    return nlp


def analyses(doc):
    return {
        (token.idx, token.text): (token.pos_, token.lemma_, token.dep_, token.head.idx)
        for token in doc
    }


def test_a_contraction_is_read_as_load_reads_it():
    text = "Elle parle aux enfants du village."
    doc, expected = blank("fr")(text), pipeline("fr")(text)
    assert analyses(doc) == analyses(expected)
    assert (doc[2].pos_, doc[2].lemma_) == ("ADP", "à")
    assert doc[2]._.mwt_words == expected[2]._.mwt_words
    assert [span.text for span in doc.noun_chunks] == ["Elle", "enfants", "village"]


def test_the_tokens_stay_and_the_parts_of_a_word_hang_together():
    nlp = blank("fr")
    words = ["Il", "vient", "peut", "-", "être", "demain", "."]
    doc = nlp(Doc(nlp.vocab, words, [True, True, False, False, True, False, False]))
    assert [token.text for token in doc] == words
    assert [(token.dep_, token.head.i) for token in doc[2:5]] == [
        ("advmod", 1),
        ("punct", 2),
        ("flat", 2),
    ]
    assert [token.lemma_ for token in doc[2:5]] == words[2:5]


def test_a_merged_token_is_one_word():
    nlp = blank("fr")
    doc = nlp(Doc(nlp.vocab, ["Il", "quitte", "New York", "."], [True, True, False, False]))
    assert (doc[2].dep_, doc[2].lemma_, doc[2]._.mwt_words) == ("obj", "New York", None)


@given(st.lists(st.sampled_from([True, False, None, None]), min_size=30, max_size=30), st.data())
def test_any_tokens_and_boundaries_give_trees_that_keep_them(starts, data):
    nlp, text = blank("fr"), TEXT.replace(". ", ".\u200b\n\n")
    cuts = sorted(data.draw(st.sets(st.integers(1, len(text) - 1), max_size=28)))
    words = [text[first:end] for first, end in zip([0, *cuts], [*cuts, None], strict=True)]
    starts = [True, *starts][: len(words)]
    doc = nlp(Doc(nlp.vocab, words, [False] * len(words), sent_starts=starts.copy()))
    assert [token.text for token in doc] == words
    assert all(wanted in (None, token.is_sent_start) for token, wanted in zip(doc, starts))  # noqa: B905
    for sentence in doc.sents:
        assert [token.dep_ for token in sentence].count("ROOT") == 1
        assert {*sentence.root.subtree} == {*sentence}


def test_a_second_parse_a_copy_and_a_saved_pipeline_agree(tmp_path):
    nlp = blank("fr")
    expected = analyses(doc := nlp(TEXT))
    assert analyses(nlp(doc)) == expected and len(doc[2]._.mwt_words) == 2
    copy = pickle.loads(pickle.dumps(nlp.get_pipe("fast_dep")))
    assert analyses(copy(nlp.make_doc(TEXT))) == expected
    nlp.to_disk(tmp_path)
    saved = Parser.load(tmp_path, probabilities=True)
    own = saved.parse([TEXT]).to_arrow("words").slice(0, 9).select(["word", "head", "arc_prob"])
    table = Parser.load("fr", probabilities=True).parse([TEXT]).to_arrow("words")
    assert own == table.slice(0, 9).select(own.column_names)
    assert saved.parse_words([["aux", "du"]]).to_arrow()["words"].to_pylist() == [["aux", "du"]]


def test_empty_docs_and_whitespace():
    assert [len(doc) for doc in blank("fr").pipe(["", " \n", "du", ""])] == [0, 1, 1, 0]
    assert len(blank("fr")("")) == 0


@pytest.mark.parametrize("lang", ["zh", "xx"])
def test_tokens_that_cannot_be_read_are_an_error(lang):
    nlp = spacy.blank(lang)
    nlp.add_pipe("fast_dep", config={"pretrained": "ja"})
    with pytest.raises(ValueError, match=r"spacy_fastdep\.load\(\)"):
        nlp("学生が図書館で本を読んだ。")
    words = ["学生", "が", "本", "を", "読ん", "だ", "。"]
    assert nlp(Doc(nlp.vocab, words, [False] * 7))[0].dep_ == "nsubj"


@pytest.mark.slow
@pytest.mark.parametrize(("lang", "name"), [("fr", "French-Sequoia"), ("pt", "Portuguese-Bosque")])
def test_it_agrees_with_load_on_the_tokens_that_both_have(lang, name, real_data):
    (path,) = (real_data / "ud" / f"UD_{name}").glob("*-dev.conllu*")
    texts, n_same, n_shared = list(raw_paragraphs(read_gold(path))), 0, 0
    for doc, expected in zip(blank(lang).pipe(texts), pipeline(lang).pipe(texts), strict=True):
        found, wanted = analyses(doc), analyses(expected)
        shared = found.keys() & wanted.keys()
        n_same += sum(found[key] == wanted[key] for key in shared)
        n_shared += len(shared)
    print(n_same / n_shared)
    assert n_same >= 0.975 * n_shared
