"""What spaCy lets one do with a parsed Doc."""

import pytest
import spacy
from spacy import displacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin
from support import toy
from support.trees import annotations, assert_sound

TEXT = "The nurse handed the boy a towel near the pool."
CHUNKS = ["The nurse", "the boy", "a towel", "the pool"]


def chunks(doclike):
    return [chunk.text for chunk in doclike.noun_chunks]


def test_sentences_and_subtrees(english):
    doc = english(f"{TEXT} He thanked her.")
    assert [sentence.root.text for sentence in doc.sents] == ["handed", "thanked"]
    assert [token.text for token in doc[9].subtree] == ["near", "the", "pool"]


def test_dependency_matcher(english):
    matcher = DependencyMatcher(english.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}
    subject = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "s", "RIGHT_ATTRS": {"DEP": "nsubj"}}
    matcher.add("subject", [[verb, subject]])
    assert [ids for _, ids in matcher(english(TEXT))] == [[2, 1]]


def test_displacy(english):
    assert ">nsubj<" in displacy.render(english(TEXT), jupyter=False)


def test_docbin_into_a_new_vocab(english):
    doc = english(f"{TEXT}\n\n He thanked her.")
    (loaded,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.vocab.Vocab())
    assert annotations(loaded) == annotations(doc)


def test_retokenize_and_parse_again(english):
    doc = english(TEXT)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert (doc[0].text, doc[0].head.text) == ("The nurse", "handed")
    assert_sound(english(doc))


def test_merge_noun_chunks(bundled_name):
    nlp = spacy.blank("en")
    nlp.add_pipe("fast_dep", config={"pretrained": bundled_name})
    nlp.add_pipe("merge_noun_chunks")
    assert [token.text for token in nlp(TEXT) if " " in token.text] == CHUNKS


def test_noun_chunks_of_a_doc_its_copy_and_a_span(english):
    doc = english(TEXT)
    assert chunks(doc) == chunks(doc.copy()) == CHUNKS
    assert chunks(doc[3:7]) == CHUNKS[1:3]
    assert chunks(english("")) == []


@pytest.mark.parametrize(
    ("analysis", "expected"),
    [
        (
            "Ann/PROPN/3/nmod:poss Lee/PROPN/0/flat 's/PART/0/case dog/NOUN/4/nsubj "
            "saw/VERB/4/ROOT Bo/PROPN/4/obj Ray/PROPN/5/flat",
            ["Ann Lee 's dog", "Bo Ray"],
        ),
        (
            "It/PRON/4/nsubj is/AUX/4/cop a/DET/4/det reed/NOUN/4/compound bed/NOUN/4/ROOT "
            "and/CCONJ/6/cc mud/NOUN/4/conj",
            ["It", "a reed bed", "mud"],
        ),
    ],
)
def test_noun_chunks_on_given_trees(english, analysis, expected):
    words, pos, heads, deps = map(list, zip(*(w.split("/") for w in analysis.split()), strict=True))
    doc = Doc(english.vocab, words, pos=pos, heads=list(map(int, heads)), deps=deps)
    assert chunks(doc) == expected


@pytest.mark.parametrize(
    ("analysis", "expected"),
    [
        ("M./NOUN/2/nsubj Macron/PROPN/0/nmod parle/VERB/2/ROOT", ["M. Macron"]),
        (
            "le/DET/1/det maire/NOUN/1/ROOT Luc/PROPN/1/appos Roy/PROPN/2/flat:name "
            "et/CCONJ/5/cc elle/PRON/1/conj",
            ["le maire Luc Roy", "elle"],
        ),
        (
            "une/DET/1/det maison/NOUN/1/ROOT très/ADV/3/advmod rouge/ADJ/1/amod de/ADP/5/case "
            "Paul/PROPN/1/nmod ,/PUNCT/7/punct vide/ADJ/1/amod",
            ["une maison très rouge", "Paul"],
        ),
    ],
)
def test_outside_english_a_chunk_takes_what_directly_follows_its_noun(analysis, expected):
    nlp = spacy.blank("fr")
    nlp.add_pipe("fast_dep")
    words, pos, heads, deps = map(list, zip(*(w.split("/") for w in analysis.split()), strict=True))
    doc = Doc(nlp.vocab, words, pos=pos, heads=list(map(int, heads)), deps=deps)
    assert chunks(doc) == expected


def test_a_label_of_ones_own_keeps_the_rule():
    nlp = spacy.blank("en")
    nlp.add_pipe("fast_dep").add_label("dosage")
    assert chunks(nlp(TEXT)) == CHUNKS


def test_other_pipelines_and_other_labels_keep_spacys_rule(english):
    rule = spacy.blank("en").vocab.get_noun_chunks
    assert rule.__module__ == "spacy.lang.en.syntax_iterators"
    tree = {"heads": [0, 0, 1], "deps": ["ROOT", "prep", "pobj"], "pos": ["VERB", "ADP", "NOUN"]}
    assert chunks(Doc(english.vocab, ["swim", "in", "ponds"], **tree)) == ["ponds"]

    nlp, treebank = toy.untrained(), toy.sentences(5)
    treebank[0].rows[0][7] = "pobj"
    nlp.initialize(lambda: toy.examples(nlp, treebank))
    assert nlp.vocab.get_noun_chunks is rule


def test_probabilities_are_set_only_on_request(english, bundled_name):
    nlp = spacy.blank("en")
    nlp.add_pipe("fast_dep", config={"pretrained": bundled_name, "set_probabilities": True})
    doc, plain = nlp(f"{TEXT}\n"), english(f"{TEXT}\n")
    assert annotations(doc) == annotations(plain)
    assert all(0 < token._.arc_prob <= 1 for token in doc[:-1])
    assert doc[0]._.arc_prob > 0.9
    assert doc[-1]._.arc_prob is None
    assert not plain.user_data
