"""`spacy train`, `train` and `distill` each have the dynamic oracle and the tuned threshold."""

import numpy
import pytest
import spacy
from spacy.cli.train import train as spacy_train
from support import toy
from support.commands import succeeds

from spacy_fastdep.model import parameters
from spacy_fastdep.pipeline.callbacks import tune_thresholds
from spacy_fastdep.pipeline.registered_callbacks import dynamic_oracle_v1
from spacy_fastdep.recipes.configs import read_config
from spacy_fastdep.training import batches
from spacy_fastdep.training.gold import from_conllu
from spacy_fastdep.training.segmenter import threshold


def run(way, config, folder):
    trees, output = toy.write(folder / "trees.conllu", 100), folder / "model"
    options = "--lang", "xx", "--config", config, "--max-steps", 10, "-o", output
    if way == "train":
        succeeds("train", trees, "--dev", trees, *options)
    elif way == "distill":
        succeeds("distill", "--silver", trees, *options)
    else:
        succeeds("convert", trees, "-o", docs := folder / "trees.spacy")
        paths = {"paths.train": str(docs), "paths.dev": str(docs)}
        spacy_train(config, output, overrides=paths | {"training.max_steps": 10})
        output /= "model-last"
    return spacy.load(output)


@pytest.fixture
def explored(monkeypatch):
    """The sentences that strayed from their gold trees, and were taught how to recover."""
    strays, decide = [], batches.decide

    def note_strays(gold, path, slots):
        strays.extend(numpy.flatnonzero(path.heads != gold.heads))
        return decide(gold, path, slots)

    monkeypatch.setattr(batches, "decide", note_strays)
    return strays


@pytest.mark.parametrize("way", ["spacy train", "train", "distill"])
def test_each_way_explores_and_tunes_the_threshold(way, explored, tmp_path, monkeypatch):
    monkeypatch.setattr(threshold, "SHIFTS", (100.0,))
    nlp = run(way, toy.small_config(tmp_path), tmp_path)
    assert explored
    assert len(list(nlp("the otter sees the frog").sents)) == 5


def test_the_papers_configs_keep_the_static_oracle(explored, tmp_path):
    for name in ("thesis_main", "thesis_bilstm", "chen_manning"):
        assert "before_update" not in read_config(name)["training"]
    run("train", "thesis_main", tmp_path)
    assert not explored


@pytest.mark.parametrize("blocks", [{"tags": {"source": "upos"}}, toy.ACCURATE], ids=str)
def test_a_model_that_explores_from_the_start_still_fits(blocks, explored):
    nlp, choose_oracle = toy.trained(steps=0, blocks=blocks), dynamic_oracle_v1(1, after=0)
    choose_oracle(nlp, {"step": 1})
    toy.fit(nlp, toy.examples(nlp), 250)
    assert explored and toy.scores(nlp)["dep_las"] == 1


def test_a_tuned_threshold_is_saved_and_leaves_the_weights_in_training_alone(toy_nlp, monkeypatch):
    monkeypatch.setattr(threshold, "SHIFTS", (0.0, 100.0, 200.0))
    parser = toy_nlp.get_pipe("fast_dep")
    shy = parameters.dump(parser.model)
    shy["segmenter.output.b"][1] -= 100
    parameters.load(parser.model, shy)
    parser.trainable = parser.trainable
    assert toy.scores(toy_nlp)["sents_f"] < 0.1
    for _ in range(2):
        tune_thresholds(toy_nlp, [list(map(from_conllu, toy.sentences(30, seed=7)))])
    assert (parameters.dump(parser.model)["segmenter.output.b"] == shy["segmenter.output.b"]).all()
    parser.from_bytes(parser.to_bytes())
    assert toy.scores(toy_nlp)["sents_f"] == 1
