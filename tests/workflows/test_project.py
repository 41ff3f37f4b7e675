"""`spacy project run`, from conversion to benchmark, for a few steps."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest
import spacy
from support import corpora, toy
from support.commands import python

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    shutil.copytree(CHECKOUT / "workflow", folder / "workflow")
    shutil.copy(CHECKOUT / "project.yml", folder)
    return folder


def run(project, workflow, check=True, **variables):
    variables = {"max_steps": 20, "batch_size": 4} | variables
    overrides = [part for name, value in variables.items() for part in (f"--vars.{name}", value)]
    result = python("-m", "spacy", "project", "run", workflow, project, *overrides, check=check)
    return result.returncode, result.stdout + result.stderr


def assert_finished(project, corpus, label):
    assert label in spacy.load(project / "training" / corpus).get_pipe("fast_dep").labels
    assert "LAS" in (project / "metrics" / corpus / "conll2018.txt").read_text()
    assert json.loads((project / "metrics" / corpus / "spacy.json").read_text())["dep_las"] > 0


@pytest.mark.slow
def test_all_runs_a_real_treebank_and_says_what_it_skips(project, real_data):
    _, output = run(project, "all", treebank="UD_Italian-ParlaMint")
    assert_finished(project, "ud", "xcomp")
    assert "Mean:" in output
    assert "Skipping ptb" in output and "--vars.ontonotes PATH" in output


@pytest.mark.slow
def test_all_runs_every_corpus_whose_path_is_set(project, tmp_path):
    for split in ("train", "dev", "test"):
        toy.write(tmp_path / "my treebank" / f"xx_toy-ud-{split}.conllu")
    paths = {
        "treebank": tmp_path / "my treebank",
        "ptb": corpora.ptb(tmp_path / "treebank 3"),
        "ontonotes": corpora.conll_2012(tmp_path / "conll-2012"),
    }
    _, output = run(project, "all", **paths)
    for corpus, label in [("ud", "obl"), ("ptb", "obj"), ("ontonotes", "dobj")]:
        assert_finished(project, corpus, label)
    assert output.count("Mean:") == 3


@pytest.mark.slow
def test_ontonotes_by_the_real_ids(project, real_data, tmp_path):
    lists = (real_data / "ontonotes-split-ids").glob("[dt]*.ids")
    root = corpora.ontonotes(tmp_path / "ldc", [path.read_text().split()[0] for path in lists])
    status, output = run(project, "ontonotes", check=False, ontonotes=root)
    assert status and "lacks 10,538 train documents" in output
    _, output = run(project, "ontonotes", ontonotes=root, skip_bad=1)
    assert_finished(project, "ontonotes", "dobj")
    assert "lacks 10,538 train documents" in output


def test_a_wrong_path_stops_all_before_any_training(project):
    status, output = run(project, "all", check=False, ptb=os.devnull)
    assert status and "parsed/mrg/wsj" in output and "Traceback" not in output
    assert not (project / "corpus" / "ud").exists()


def test_a_named_workflow_needs_its_path(project):
    status, output = run(project, "ptb", check=False)
    assert status and "--vars.ptb PATH" in output


@pytest.mark.slow
def test_distill_and_bundle(project, tmp_path):
    for split in ("train", "dev", "test"):
        toy.write(tmp_path / "treebank" / f"xx_toy-ud-{split}.conllu")
    (tmp_path / "my text").mkdir()
    (tmp_path / "my text" / "a.txt").write_text("\n".join(s.text() for s in toy.sentences(200, 1)))
    paths = {"treebank": tmp_path / "treebank", "text": tmp_path / "my text"}
    _, output = run(project, "distill", teacher="en_ewt_fast", **paths)
    assert "Agreement with the teacher" in output
    assert (project / "corpus" / "silver" / "en_ewt_fast.conllu").exists()
    assert_finished(project, "student", "obl")
    for given in [
        {},
        {"bundled_from": "student"},
        {"bundled_from": "student", "bundled_name": "en_x"},
    ]:
        assert run(project, "bundle", check=False, **given)[0]
    assert not (project / "spacy_fastdep").exists()
    run(project, "bundle", bundled_from="student", bundled_name="xx_toy")
    assert (project / "spacy_fastdep" / "pretrained" / "xx_toy" / "network.npz").exists()


@pytest.mark.slow
def test_language_goes_from_a_treebank_to_a_wheel_and_resumes(project, tmp_path):
    for seed, split in enumerate(("train", "dev", "test")):
        toy.write(tmp_path / "treebank" / f"ja_toy-ud-{split}.conllu", seed=seed)
    (tmp_path / "treebank" / "LICENSE.txt").write_text("Free to all.")
    (text := tmp_path / "my text").mkdir()
    (text / "a.txt").write_text("\n".join(one.text() for one in toy.sentences(300, 5)))
    (text / "LICENSE-a.txt").write_text("Warranty is disclaimed.")
    config = toy.small_config(tmp_path)
    given = {"treebank": tmp_path / "treebank", "text": text, "config": config}
    given |= {"teacher_config": config, "teacher_steps": 60}
    _, output = run(project, "language", **given)
    assert "earlier run" not in output and 'spacy.load("ja_toy_distilled")' in output
    assert "Warranty" not in (project / "corpus/ja_toy_distilled/silver.conllu").read_text()
    assert "Words" in (project / "metrics/ja_toy_distilled/raw.txt").read_text()

    (wheel,) = (project / "packages").glob("*.whl")
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")
    assert {path.read_text() for path in site.rglob("LICENSE")} == {"Free to all."}
    script = "import spacy; print(len(spacy.load('ja_toy_distilled')('the otter sees')))"
    assert python("-c", script, cwd=site).stdout == "3\n"

    shutil.rmtree(project / "metrics")
    output = run(project, "language", **given)[1]
    assert output.count("Using the network of an earlier run") == 2 and "Step " not in output

    # The teacher of another treebank is not mistaken for this one's.
    toy.write(tmp_path / "treebank" / "ja_toy-ud-train.conllu", seed=9)
    assert "Using the network" not in run(project, "language", **given)[1]
