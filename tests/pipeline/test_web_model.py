"""`en_web_fast`, whose labels are those of spaCy's English pipelines."""

import os

import pytest
import spacy
from spacy import displacy
from spacy.matcher import DependencyMatcher, Matcher

import spacy_fastdep
from spacy_fastdep import Parser, pretrained

TEXT = "The mayors of London were given two new reports on Tuesday. She has bought a red car."
NEWS = "Barack Obama visited New York on Tuesday. Microsoft paid $20 million for two buildings."
ENTITIES = [
    ("Barack Obama", "PERSON"),
    ("New York", "GPE"),
    ("Tuesday", "DATE"),
    ("Microsoft", "ORG"),
    ("$20 million", "MONEY"),
    ("two", "CARDINAL"),
]


@pytest.fixture(scope="module")
def web():
    # Through a config, as when a pipeline is loaded.
    nlp = spacy.blank("en")
    nlp.add_pipe("fast_dep", config={"pretrained": "en_web_fast"})
    return spacy.util.load_model_from_config(nlp.config)


@pytest.fixture(scope="module")
def news():
    return spacy_fastdep.load("en_web_fast")(NEWS)


@pytest.fixture(scope="module")
def web_sm():
    return os.environ.get("FASTDEP_WEB_SM") or pytest.importorskip("en_core_web_sm").__name__


def entities(doc):
    return [(span.text, span.label_) for span in doc.ents]


def test_it_is_small_and_has_its_card():
    folder = pretrained.folder("en_web_fast")
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 15e6
    assert "model-labelled" in (folder / "README.md").read_text()


def test_a_pattern_written_for_spacy_s_labels_matches(web):
    matcher = DependencyMatcher(web.vocab)
    pattern = [
        {"RIGHT_ID": "prep", "RIGHT_ATTRS": {"DEP": "prep", "TAG": "IN"}},
        {"LEFT_ID": "prep", "REL_OP": ">", "RIGHT_ID": "object", "RIGHT_ATTRS": {"DEP": "pobj"}},
    ]
    matcher.add("phrase", [pattern])
    doc = web(TEXT)
    found = [[doc[i].text for i in tokens] for _, tokens in matcher(doc)]
    assert found == [["of", "London"], ["on", "Tuesday"]]
    assert "a red car" in [chunk.text for chunk in doc.noun_chunks]


def test_it_stands_in_for_the_tagger_and_parser_of_en_core_web_sm(web_sm):
    swapped = spacy.load(web_sm, exclude=["tok2vec", "tagger", "parser"])
    swapped.add_pipe("fast_dep", before="attribute_ruler", config={"pretrained": "en_web_fast"})

    def summary(doc):
        spans = [[span.text for span in found] for found in (doc.noun_chunks, doc.ents)]
        return [token.lemma_ for token in doc], *spans

    expected = summary(spacy.load(web_sm)(TEXT))
    assert summary(swapped(TEXT)) == expected and all(expected)


def test_it_gives_all_that_en_core_web_sm_gives(news, web_sm):
    def summary(doc):
        names = "text", "is_sent_start", "tag_", "pos_", "morph", "lemma_", "dep_", "ent_iob_"
        tokens = [[str(getattr(token, name)) for name in names] for token in doc]
        return tokens, [chunk.text for chunk in doc.noun_chunks], entities(doc)

    peer = spacy.load(web_sm)
    assert summary(news) == summary(peer(NEWS)) and entities(news) == ENTITIES
    own = spacy_fastdep.load("en_web_fast").get_pipe("fast_dep").label_data["entity_types"]
    assert sorted(own) == sorted(peer.get_pipe("ner").labels)


def test_parser_gives_the_entities_of_the_docs(news):
    (tags,) = Parser.load("en_web_fast").parse([NEWS]).to_arrow()["entities"].to_pylist()
    assert tags == [token.ent_type_ and f"{token.ent_iob_}-{token.ent_type_}" for token in news]


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        (
            "The geese flew south, and I didn't see them.",
            "the goose fly south , and I do not see they .",
        ),
        ("She's hoping that the wolves have stopped.", "she be hope that the wolf have stop ."),
        ("We can't sell the bigger knives in Paris.", "we can not sell the big knife in Paris ."),
    ],
)
def test_its_lemmas_follow_spacy_s_conventions(web, text, lemmas):
    assert " ".join(token.lemma_ for token in web(text)) == lemmas


def test_displacy_draws_its_entities_and_its_tree(news):
    assert all(label in displacy.render(news, "ent") for _, label in ENTITIES)
    assert ">dobj<" in displacy.render(news, "dep")


def test_a_matcher_reads_its_lemmas_features_and_entities(news):
    matcher = Matcher(news.vocab)
    verb = {"LEMMA": "pay", "MORPH": {"IS_SUPERSET": ["Tense=Past"]}}
    matcher.add("deal", [[{"ENT_TYPE": "ORG"}, verb, {"ENT_TYPE": "MONEY", "OP": "{3}"}]])
    assert [span.text for span in matcher(news, as_spans=True)] == ["Microsoft paid $20 million"]


def test_a_ruler_comes_before_its_entities_and_they_can_be_merged():
    nlp = spacy_fastdep.load("en_web_fast")
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "X", "pattern": "York"}])
    nlp.add_pipe("merge_entities")
    doc = nlp(NEWS)
    assert entities(doc) == [ENTITIES[0], ("York", "X"), *ENTITIES[2:]]
    assert (doc[0].text, doc[0].dep_, doc[0].head.text) == ("Barack Obama", "nsubj", "visited")


@pytest.mark.slow
def test_textacy_finds_its_triples(news):
    from textacy.extract import subject_verb_object_triples

    found = [
        [" ".join(map(str, part)) for part in one] for one in subject_verb_object_triples(news)
    ]
    assert found[0] == ["Barack Obama", "visited", "New York"]
