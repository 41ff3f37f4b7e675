import pickle

import numpy
import pyarrow.parquet
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy import displacy
from spacy.matcher import Matcher
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.training.converters import conllu_to_docs
from support import inflected, named, toy
from support.bulk import read_jsonl
from support.commands import figures, succeeds
from thinc.api import Adam

from spacy_fastdep import Parser
from spacy_fastdep.formats.conllu.entities import entity_tags, with_entity_comments
from spacy_fastdep.formats.conllu.sentence import Sentence
from spacy_fastdep.runtime.entity_spans import tag_codes
from spacy_fastdep.storage.entities import class_names, classes_of, span_tags

TEXT = "the small otter sees the pond ."
FOUND = [("the small otter", "PET"), ("pond", "PLACE")]
TAGS = ["B-PET", "I-PET", "I-PET", "", "", "B-PLACE", ""]


def entities(doc):
    return [(span.text, span.label_) for span in doc.ents]


@pytest.mark.parametrize("kind", named.KINDS)
def test_each_kind_of_model_learns_them(kind):
    nlp = named.pipeline(kind)
    assert entities(nlp(TEXT)) == entities(pickle.loads(pickle.dumps(nlp))(TEXT)) == FOUND
    assert entities(nlp(TEXT.replace(" otter", "  otter")))[0] == ("the small  otter", "PET")
    assert nlp.evaluate(toy.examples(nlp, named.sentences(30, seed=9)))["ents_f"] == 1


@pytest.mark.parametrize("way", ["entities", "set_ents", "ner"])
def test_a_model_learns_none_if_they_are_turned_off_or_left_to_a_recognizer(way):
    nlp = toy.untrained(set_ents=False if way == "set_ents" else None)
    parser, data = nlp.get_pipe("fast_dep"), toy.examples(nlp, named.sentences(9))
    if way == "ner":
        nlp.add_pipe("ner")
    parser.initialize(lambda: data, entities=False if way == "entities" else None)
    parser.extend(lambda: data)
    parser.update(data)
    assert "PET" not in parser.labels


@pytest.mark.parametrize("blocks", [{}, toy.SCAN | {"classifier": {"width": 64}}], ids=str)
def test_update_learns_them_from_examples_that_have_nothing_else(blocks):
    toy_nlp, examples = toy.trained(blocks=blocks), []
    odd = "frog near grey the . likes otter of the pond pond sees"
    before = [(token.tag_, token.head.i, token.dep_) for token in toy_nlp(odd)]
    for reference in (one.reference for one in toy.examples(toy_nlp, named.sentences(60))):
        spans = [(span.start_char, span.end_char, span.label_) for span in reference.ents]
        examples.append(Example.from_dict(toy.bare(reference), {"entities": spans}))
    toy.fit(toy_nlp, examples, steps=300, optimizer=Adam(0.003))
    assert entities(toy_nlp(TEXT)) == FOUND
    assert toy.scores(toy_nlp)["dep_las"] == 1
    assert [(token.tag_, token.head.i, token.dep_) for token in toy_nlp(odd)] == before


def test_a_new_type_is_added_and_the_old_ones_are_kept():
    nlp, treebank = named.pipeline(), named.sentences(9)
    treebank[0].words[-1][-1] = "NE=B-STOP"
    (parser := nlp.get_pipe("fast_dep")).extend(lambda: toy.examples(nlp, treebank))
    assert parser.label_data["entity_types"][2:] == ["STOP"] and entities(nlp(TEXT)) == FOUND


@given(st.lists(st.tuples(st.integers(0, 8), st.sampled_from([-1, -1, -1, 1])), max_size=12))
def test_any_classes_give_well_formed_spans_within_sentences(words):
    classes, starts = numpy.array(words, int).reshape(-1, 2).T
    tags = [span_tags("AB")[code] for code in tag_codes(classes, starts.astype("int8"))]
    for before, tag, start in zip(["", *tags], tags, starts, strict=False):
        assert not tag.startswith("I") or (before[2:] == tag[2:] and start != 1)


@given(st.lists(st.tuples(st.sampled_from(["", "A", "B"]), st.integers(1, 4)), max_size=6))
def test_spans_survive_being_classes(spans):
    tags = [name and f"{'BI'[n > 0]}-{name}" for name, size in spans for n in range(size)]
    classes = numpy.array(list(map(class_names(["A", "B"]).index, classes_of(tags))), "uint16")
    codes = tag_codes(classes, -numpy.ones(len(tags), "int8"))
    assert [span_tags("AB")[code] for code in codes] == tags


@pytest.mark.parametrize("set_ents", [None, True])
def test_entities_that_are_already_set_are_kept(set_ents):
    nlp = named.pipeline(set_ents=set_ents)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "X", "pattern": "otter sees"}])
    assert entities(nlp(TEXT)) == [("otter sees", "X"), ("pond", "PLACE")]


def test_a_later_ruler_adds_to_them_and_other_components_read_them():
    nlp = named.pipeline()
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": "sees"}])
    nlp.add_pipe("merge_entities")
    doc, matcher = nlp(TEXT), Matcher(nlp.vocab)
    assert [token.text for token in doc] == ["the small otter", "sees", "the", "pond", "."]
    matcher.add("event", [[{"ENT_TYPE": "PET", "DEP": "nsubj"}, {"ENT_TYPE": "X"}]])
    assert [span.text for span in matcher(doc, as_spans=True)] == ["the small otter sees"]
    assert "PLACE" in displacy.render(doc, "ent")


@pytest.mark.parametrize("place", ["first", "last"])
@pytest.mark.parametrize(("set_ents", "expected"), [(None, []), (False, []), (True, FOUND)])
def test_by_default_they_are_left_to_a_recognizer(place, set_ents, expected):
    nlp = named.pipeline(set_ents=set_ents)
    nlp.add_pipe("ner", **{place: True})
    assert entities(nlp.get_pipe("fast_dep")(nlp.make_doc(TEXT))) == expected


def test_they_reach_every_output(tmp_path):
    named.pipeline().to_disk(model := tmp_path / "model")
    for suffix in ("jsonl", "parquet", "spacy", "conllu"):
        succeeds("parse", "-", "-m", model, "-o", tmp_path / f"out.{suffix}", stdin=TEXT)
    assert read_jsonl((tmp_path / "out.jsonl").read_text())[0]["entities"] == TAGS
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet")["entities"].to_pylist() == [TAGS]
    (doc,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab)
    (converted,) = conllu_to_docs((tmp_path / "out.conllu").read_text(), no_print=True)
    assert entities(doc) == entities(converted) == FOUND

    named.pipeline(set_ents=False).to_disk(model)
    assert "entities" not in Parser.load(model).parse([TEXT]).to_arrow().column_names


def test_text_that_was_labelled_without_entities_does_not_teach_that_there_are_none():
    def known(*parts):
        found = with_entity_comments(one for part in parts for one in part)
        return [entity_tags(sentence) is not None for sentence in found]

    assert known(toy.sentences(2), named.sentences(9), toy.sentences(2)) == [0, 0, *[1] * 9, 0, 0]
    bare = toy.sentences(109)
    for number in (0, 3, 6):
        bare[number].comments.append("# newdoc")
    bare[1].words[0][-1] = "SpaceAfter=No|name=U-PET"
    bare[7].words[0][-1] = bare[108].words[0][-1] = "ner=S-PET"
    # The second document has none, and the third has a stretch that nobody can have read.
    assert known(bare) == [*[1] * 3, *[0] * 3, 1, 1, *[0] * 100, 1]


def test_stanza_s_tags_mark_what_is_known_and_may_stand_on_a_multiword_token():
    rows = [["1", "Gare", "ner=B-LOC"], ["2-3", "du", "ner=I-LOC"], ["2", "de", "_"]]
    rows += [["3", "le", "_"], ["4", "Nord", "ner=E-LOC"], ["5", ".", "ner=O"]]
    whole = [[number, form, *"_______", misc] for number, form, misc in rows]
    assert entity_tags(Sentence(whole)) == ["B-LOC", "I-LOC", "I-LOC", "I-LOC", ""]
    assert entity_tags(Sentence([["1", *whole[-1][1:]]])) == [""]


def test_a_student_learns_them_from_its_teacher_beside_a_treebank_that_has_none(tmp_path):
    named.pipeline().to_disk(tmp_path / "teacher")
    (text := tmp_path / "a.txt").write_text("\n".join(s.text() for s in toy.sentences(400, 3)))
    given = "--teacher", tmp_path / "teacher", "--text", text, "-o", tmp_path / "student"
    gold, config = toy.write(tmp_path / "gold.conllu", 400), toy.small_config(tmp_path)
    result = succeeds("distill", *given, "--gold", gold, "--config", config)
    assert figures(result.stdout)["Entities"] == 100
    assert entities(spacy.load(tmp_path / "student")(TEXT)) == FOUND


def test_train_learns_them_from_a_treebank_and_fine_tuning_keeps_them(tmp_path):
    treebank = inflected.write(tmp_path / "train.conllu", named.sentences(40))
    succeeds("train", treebank, "--lang", "xx", "--max-steps", 100, "-o", tmp_path / "model")
    assert entities(spacy.load(tmp_path / "model")(TEXT)) == FOUND
    tuning = "--from", tmp_path / "model", "--max-steps", 10, "-o", tmp_path / "tuned"
    succeeds("train", toy.write(tmp_path / "trees.conllu"), *tuning)
    assert entities(spacy.load(tmp_path / "tuned")(TEXT)) == FOUND
