import re
from pathlib import Path

import pytest
import spacy
from support import toy
from support.commands import error_of, figures, python, succeeds

FAST = Path(__file__).parents[2] / "configs" / "fast.cfg"
# tests/recipes/teacher runs the teacher's, which needs PyTorch.
CONFIGS = sorted(path for path in FAST.parent.glob("*.cfg") if "teacher" not in path.stem)


@pytest.fixture
def data(tmp_path):
    train = toy.write(tmp_path / "train.conllu", 100, crossing=True)
    return [train, "--dev", toy.write(tmp_path / "dev.conllu", 20, seed=1, crossing=True)]


@pytest.fixture
def small_config(tmp_path):
    return toy.small_config(tmp_path)


def test_from_conllu_to_a_pipeline(data, small_config, tmp_path):
    output = tmp_path / "new" / "model"
    result = succeeds("train", *data, "--lang", "xx", "--config", small_config, "-o", output)
    assert "non-projective" in result.stderr and "crossing arcs restored" in result.stderr
    assert spacy.load(output).lang == "xx"
    assert figures(succeeds("evaluate", data[-1], "--model", output).stdout)["LAS"] == 100
    assert str(tmp_path) not in (output / "config.cfg").read_text()


def test_several_treebanks_and_no_dev_data(small_config, tmp_path):
    first, second = (toy.write(tmp_path / f"{seed}.conllu", 100, seed=seed) for seed in (0, 1))
    second.write_text(second.read_text().replace("amod", "amod:colour"))
    output = tmp_path / "a model"
    result = succeeds(
        "train", first, second, "--lang", "xx", "--config", small_config, "-o", output
    )
    assert "10 sentences will be held out" in result.stderr
    assert re.findall(r"Step (\d+): loss [\d.]+, dev LAS", result.stderr) == ["150", "300"]
    assert "model-last" not in result.stderr and "from raw text" in result.stdout
    assert figures(result.stdout)["LAS"] == figures(result.stdout)["Words"] == 100

    exec(result.stderr.rpartition("Load it with: ")[2], names := {"spacy": spacy})
    assert {"amod", "amod:colour"} < set(names["nlp"].get_pipe("fast_dep").labels)
    assert names["nlp"].config["training"]["logger"]["@loggers"] == "spacy.ConsoleLogger.v1"


def test_one_sentence_is_too_few_to_hold_any_out(tmp_path):
    treebank = toy.write(tmp_path / "train.conllu", 1)
    assert "give --dev" in error_of("train", treebank, "--lang", "xx", "-o", tmp_path / "model")


@pytest.mark.slow
def test_fine_tuning_keeps_what_was_known_and_adds_labels(data, english, bundled_name, tmp_path):
    for path in (data[0], data[-1]):
        path.write_text(path.read_text().replace("amod", "colour"))
    output = tmp_path / "model"
    result = succeeds("train", *data, "--from", bundled_name, "--max-steps", 5, "-o", output)
    assert "New labels: colour" in result.stderr
    text = "She gave the book to her brother."
    assert [t.dep_ for t in spacy.load(output)(text)] == [t.dep_ for t in english(text)]


def test_fine_tuning_on_untagged_trees_keeps_the_tags_and_the_other_components(toy_nlp, tmp_path):
    toy_nlp.add_pipe("entity_ruler").add_patterns([{"label": "ANIMAL", "pattern": "otter"}])
    toy_nlp.to_disk(tmp_path / "model")
    trees = toy.write(tmp_path / "trees.conllu")
    trees.write_text(re.sub(r"\t_\t[A-Z]+\t[^\t]+", "\t_\t_\t_", trees.read_text()))
    options = ["--from", tmp_path / "model", "-o", tmp_path / "model", "--overwrite"]
    succeeds("train", trees, "--dev", trees, "--max-steps", 100, *options)
    tuned = spacy.load(tmp_path / "model")
    assert tuned.get_pipe("fast_dep").to_bytes() != toy_nlp.get_pipe("fast_dep").to_bytes()
    assert toy.scores(tuned)["tag_acc"] == 1
    assert tuned("the otter sees the frog .").ents[0].text == "otter"


@pytest.mark.slow
@pytest.mark.parametrize("config", CONFIGS, ids=lambda path: path.stem)
def test_plain_spacy_train_runs_each_config_from_fresh_weights(config, data, tmp_path):
    corpus = tmp_path / "train.spacy"
    succeeds("convert", data[0], "-o", corpus)
    paths = ["--paths.train", corpus, "--paths.dev", corpus, "-o", tmp_path / "out"]
    paths += ["--components.fast_dep.model.words.pretrained", "false"]
    result = python("-m", "spacy", "train", config, *paths, "--training.max_steps", 2)
    assert "discards" not in result.stderr
    labels = spacy.load(tmp_path / "out" / "model-last").get_pipe("fast_dep").labels
    assert "nsubj" in labels and "xcomp" not in labels


def test_a_model_that_reads_outside_tags(data, tmp_path):
    options = ["--lang", "xx", "--config", "thesis_main", "--max-steps", 100]
    succeeds("train", *data, *options, "-o", tmp_path / "model")
    found = figures(succeeds("evaluate", data[-1], "--model", tmp_path / "model").stdout)
    assert found["LAS"] > 90 and "UPOS" not in found
    assert "\tnsubj\t" in succeeds("parse", data[-1], "--model", tmp_path / "model").stdout
    assert "reads UPOS tags" in error_of("parse", "-", "--model", tmp_path / "model", stdin="Hi")
    tuning = ["--from", tmp_path / "model", "--max-steps", 2, "-o", tmp_path / "tuned"]
    succeeds("train", *data, *tuning)


def test_bad_input_is_refused_and_leaves_nothing(data, edge_cases, tmp_path):
    def refusal(train, *options):
        message = error_of("train", train, *data[1:], "-o", tmp_path / "out" / "model", *options)
        assert not list((tmp_path / "out").glob("*"))
        return message

    xx = ["--lang", "xx"]
    assert "line 8: the heads form a cycle" in refusal(edge_cases / "c15_cycle.conllu", *xx)
    assert "a second root" in refusal(edge_cases / "c14_two_roots.conllu", *xx)
    assert "no labelled arcs" in refusal(edge_cases / "c12_unparsed_heads.conllu", *xx)
    assert "run `convert`" in refusal(edge_cases / "p01_traces.mrg", *xx)
    assert "--lang is needed" in refusal(data[0])
    assert "try --lang xx" in refusal(data[0], "--lang", "qq")
    assert "not a spaCy config" in refusal(data[0], *xx, "--config", data[0])


def test_a_folder_that_is_no_pipeline_is_never_replaced(data, tmp_path):
    message = error_of("train", *data, "--lang", "xx", "-o", tmp_path, "--overwrite")
    assert "not a spaCy pipeline" in message and data[0].exists()


def test_awkward_treebanks_train(edge_cases, tmp_path):
    prefixes = ("c07", "c08", "c09", "c12", "c13", "c14", "c15", "c17", "c20")
    treebank, output = tmp_path / "all.conllu", tmp_path / "model"
    treebank.write_bytes(b"".join(next(edge_cases.glob(f"{p}_*")).read_bytes() for p in prefixes))
    options = ["--lang", "xx", "--max-steps", 2, "--skip-bad", "-o", output]
    result = succeeds("train", treebank, "--dev", edge_cases / "c00_plain.conllu", *options)
    assert "Left out 2 damaged sentences" in result.stderr
    assert "1 non-projective; 4 words without a head" in result.stderr
    labels = set(spacy.load(output).get_pipe("fast_dep").labels)
    assert "SBJ" in labels and not labels & {"_", "PRED", "root"}
