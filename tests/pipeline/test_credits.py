"""A pipeline's meta gives the licence and the sources of the bundled weights in it."""

import json
import re

import pytest
import spacy
from support import toy
from support.commands import succeeds

import spacy_fastdep
from spacy_fastdep import pretrained
from spacy_fastdep.pretrained.credits import of_bundled

FRENCH = {"pretrained": "fr_sequoia_fast"}
SOURCES = ["fr_sequoia_fast, from spacy-fastdep", "UD French Sequoia r2.16", "spacy-lookups-data"]
SEQUOIA = "LGPLLR", SOURCES


def credits_in(folder):
    meta = json.loads((folder / "meta.json").read_bytes())
    return meta["license"], [source["name"] for source in meta.get("sources", ())]


def saved(nlp, folder):
    nlp.to_disk(folder)
    return credits_in(folder)


@pytest.mark.parametrize("name", pretrained.LANGUAGES)
def test_each_model_has_the_licence_on_its_card(name):
    card = (pretrained.folder(name) / "README.md").read_text("utf-8")
    stated = re.search(r"weights are under \[(.+?)\]", card)[1]
    assert re.sub("[ -]", "", stated) == of_bundled(name).license.replace("-", "")


def test_they_are_saved_however_the_model_came_in(tmp_path):
    loaded, added, sourced = spacy_fastdep.load("fr"), spacy.blank("xx"), spacy.blank("xx")
    assert saved(loaded, tmp_path / "first") == SEQUOIA
    added.add_pipe("fast_dep", config=FRENCH)
    sourced.add_pipe("fast_dep", source=spacy.load(tmp_path / "first"))
    configured = spacy.util.load_model_from_config(added.config)
    only_tokenizer = spacy_fastdep.load("fr", exclude="fast_dep")
    for number, nlp in enumerate([added, sourced, configured, only_tokenizer]):
        assert saved(nlp, tmp_path / str(number)) == SEQUOIA


def test_the_users_own_licence_is_kept(tmp_path):
    nlp = spacy.blank("xx", meta={"license": "MIT"})
    nlp.add_pipe("fast_dep", config=FRENCH)
    assert nlp.meta["license"] == "MIT AND LGPLLR"
    nlp.meta["license"] = "LGPL-LR"
    nlp.to_disk(tmp_path)
    assert saved(spacy.load(tmp_path), tmp_path) == ("LGPL-LR", SOURCES)


def test_they_go_with_the_weights(tmp_path):
    nlp = spacy.blank("xx")
    nlp.add_pipe("fast_dep", config=FRENCH)
    with pytest.warns(UserWarning, match="discards"):
        nlp.initialize(lambda: toy.examples(nlp))
    assert saved(nlp, tmp_path) == saved(spacy.load(tmp_path), tmp_path) == ("", [])


@pytest.mark.slow
@pytest.mark.parametrize("lang", ["fr", "xx"])
def test_a_tuned_model_keeps_them(lang, tmp_path):
    treebank, output = toy.write(tmp_path / "toy.conllu"), tmp_path / "tuned"
    succeeds("train", treebank, "--from", "fr", "--lang", lang, "--max-steps", 1, "-o", output)
    assert credits_in(output) == SEQUOIA
