"""One rule for a model's name: a name that could mean two models is refused."""

import pickle
import shutil
import sys
from pathlib import Path

import pytest
import spacy
from support import toy
from support.commands import error_of, succeeds

import spacy_fastdep
from spacy_fastdep import Parser
from spacy_fastdep.storage.folders import resolved

OWN = Path(__file__).parents[1] / "data" / "format-1" / "tables"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def is_own(model):
    return "xcomp" not in spacy_fastdep.load(model).get_pipe("fast_dep").labels


@pytest.mark.parametrize("name", ["fr", "en_ewt_fast"])
def test_a_folder_named_like_a_bundled_model(name):
    pickled = pickle.dumps(Parser.load(name))
    shutil.copytree(OWN, name)
    toy.write(Path("toy.conllu"))
    choices = f"write bundled:{name} for the bundled model, or ./{name} for the folder"
    for load in (spacy_fastdep.load, Parser.load):
        with pytest.raises(ValueError, match=choices):
            load(name)
    for command in (
        ["parse", "toy.conllu", "--model"],
        ["show", "Hi", "--model"],
        ["evaluate", "toy.conllu", "--model"],
        ["train", "toy.conllu", "-o", "out", "--from"],
        ["distill", "--text", "toy.conllu", "-o", "out", "--teacher"],
    ):
        assert choices in error_of(*command, name)
    assert is_own(f"./{name}") and is_own(Path(name))
    assert not is_own(f"bundled:{name}") and not is_own(None)
    bundled = succeeds("parse", "-", "-m", f"bundled:{name}", stdin="Hi").stdout
    assert bundled.endswith(pickle.loads(pickled).parse(["Hi"]).to_conllu().partition("1\t")[2])


def test_a_folder_that_holds_no_pipeline_is_no_rival():
    Path("pt").mkdir()
    assert resolved("pt") == "pt_bosque_fast"


def test_a_package_that_is_no_pipeline_is_no_rival():
    shutil.copytree(OWN, "click")
    assert is_own("click")


@pytest.mark.parametrize("name", ["pt", "en_installed"])
def test_an_installed_pipeline(name, tmp_path, monkeypatch, request):
    site = tmp_path / "site"
    shutil.copytree(OWN, site / name)
    load = "import spacy\ndef load(**options): return spacy.load(__path__[0], **options)"
    (site / name / "__init__.py").write_text(load)
    (site / f"{name}-1.dist-info").mkdir()
    (site / f"{name}-1.dist-info" / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
    monkeypatch.syspath_prepend(site)
    request.addfinalizer(lambda: sys.modules.pop(name, None))
    if name != "pt":
        assert is_own(name)
        shutil.copytree(OWN, name)
    with pytest.raises(ValueError, match=f"installed:{name} for the installed pipeline"):
        Parser.load(name)
    assert is_own(f"installed:{name}")


def test_a_language_stands_for_its_model_as_a_teacher_and_in_a_config():
    Path("text.txt").write_text("\n\n".join(one.text() for one in toy.sentences(80, 0)))
    succeeds("distill", "--teacher", "en", "--text", "text.txt", "--max-steps", 1, "-o", "student")
    assert Path("student", "fast_dep", "network.npz").exists()
    assert "xcomp" in spacy.blank("xx").add_pipe("fast_dep", config={"pretrained": "fr"}).labels


def test_a_file_named_like_a_bundled_config():
    Path("fast").write_text("[nlp]")
    assert "./fast" in error_of("train", toy.write(Path("toy.conllu")), "--lang", "xx", "-o", "out")
