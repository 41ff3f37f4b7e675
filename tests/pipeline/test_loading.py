"""`spacy_fastdep.load`, and what the pipeline then says of itself."""

import pytest
import spacy

import spacy_fastdep

TEXT = "Microsoft opened offices."


def summary(nlp):
    doc = nlp(TEXT)
    return len(doc.ents), doc[1].lemma_, doc[1].tag_, doc[1].dep_


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    nlp, folder = spacy_fastdep.load("en_web_fast"), tmp_path_factory.mktemp("web")
    nlp.add_pipe("merge_entities")
    nlp.to_disk(folder)
    return nlp, folder


def test_the_package_lists_its_public_names():
    names = [name for name in dir(spacy_fastdep) if not name.startswith("_")]
    assert names == ["ParseResult", "Parser", "load", "train"]


def test_a_component_can_be_disabled_or_excluded(web):
    nlp = spacy_fastdep.load("en_web_fast", beam=2, disable="fast_dep")
    assert summary(nlp) == (0, "", "", "")
    nlp.enable_pipe("fast_dep")
    assert summary(nlp) == (1, "open", "VBD", "ROOT") and nlp.get_pipe("fast_dep").beam == 2
    assert spacy_fastdep.load("en_web_fast", exclude=["fast_dep"]).component_names == []
    assert spacy_fastdep.load(web[1], exclude=["merge_entities"]).component_names == ["fast_dep"]
    assert spacy_fastdep.load(web[1], enable=["fast_dep"]).disabled == ["merge_entities"]


def test_the_names_of_spacys_components_turn_off_their_work(web, tmp_path):
    nlp = spacy_fastdep.load("en_web_fast", disable=["ner", "textcat"], exclude=["lemmatizer"])
    nlp.to_disk(tmp_path)
    assert summary(nlp) == summary(spacy.load(tmp_path)) == (0, "", "VBD", "ROOT")
    assert summary(spacy_fastdep.load(web[1], disable=["tagger"])) == (1, "open", "", "ROOT")


def test_config_overrides_settings_in_either_notation(web):
    nested = {"components": {"fast_dep": {"set_ents": False}}, "nlp": {"batch_size": 7}}
    dotted = {"components.fast_dep.set_ents": False, "nlp.batch_size": 7}
    for model, config in ("en_web_fast", nested), ("en_web_fast", dotted), (web[1], dotted):
        nlp = spacy_fastdep.load(model, config=config)
        assert summary(nlp) == (0, "open", "VBD", "ROOT") and nlp.batch_size == 7


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"disable": ["nre"]}, "no component 'nre'"),
        ({"enable": ["ner"]}, "no component 'ner'"),
        ({"exclude": ["parser"]}, "can't be turned off alone"),
        ({"config": {"components.ner.moves": None}}, "components -> ner"),
        ({"config": {"components.fast_dep.baem": 2}}, "baem"),
        ({"tokenizer": "own"}, "model or spacy"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        spacy_fastdep.load("fr", **options)


def test_the_labels_include_the_entity_types(web):
    assert {"ROOT", "dobj", "PERSON", "GPE"} < set(web[0].pipe_labels["fast_dep"])


def test_analyze_pipes_gives_what_each_component_sets():
    def assigns(nlp, name="fast_dep"):
        return set(nlp.analyze_pipes()["summary"][name]["assigns"])

    nlp = spacy_fastdep.load("en_ewt_fast")
    assert {"token.dep", "token.tag", "token.lemma", "doc.ents"} < assigns(nlp)
    nlp.get_pipe("fast_dep").set_ents = False
    assert not assigns(nlp) & {"doc.ents", "token.ent_type"}
    web = nlp.add_pipe("fast_dep", "web", config={"pretrained": "en_web_fast", "set_lemmas": False})
    assert "doc.ents" in assigns(nlp, "web") and "token.lemma" in assigns(nlp) - assigns(nlp, "web")
    web.set_ents = False
    assert "doc.ents" not in assigns(nlp, "web")
