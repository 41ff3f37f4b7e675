"""Runs of `train` and `distill` that are short, or are cut short."""

import signal

import pytest
import spacy
from support import toy
from support.commands import error_of, fastdep, succeeds

from spacy_fastdep.recipes import finishing
from spacy_fastdep.recipes.configs import read_config, set_steps
from spacy_fastdep.training.trainer import Trainer


@pytest.fixture(autouse=True)
def interruptible():
    """A shell's background jobs ignore SIGINT."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.fixture(params=["train", "distill"])
def command(request, tmp_path):
    trees = toy.write(tmp_path / "trees.conllu", 200)
    data = [trees, "--dev", trees] if request.param == "train" else ["--silver", trees]
    return [request.param, *data, "--lang", "xx", "-o", tmp_path / "model"]


def las(folder):
    return toy.scores(spacy.load(folder))["dep_las"]


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def signal_at_step(step, number, monkeypatch):
    steps, learn = iter(range(1, 10_000)), Trainer.learn

    def learn_or_stop(*given):
        if next(steps) == step:
            signal.raise_signal(number)
        return learn(*given)

    monkeypatch.setattr(Trainer, "learn", learn_or_stop)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_the_best_weights_and_the_old_output(
    command, number, tmp_path, monkeypatch
):
    earlier = [tmp_path / "model", tmp_path / "model.interrupted"]
    for folder in earlier:
        spacy.blank("xx").to_disk(folder)
    before = [*map(files, earlier)]
    # Before any checkpoint that has learned anything, so the latest weights are the best.
    signal_at_step(90, number, monkeypatch)
    result = fastdep(*command, "--config", toy.small_config(tmp_path), "--overwrite")
    kept = tmp_path.resolve() / "model.interrupted-2"
    assert result.exit_code == 128 + number and f"so far to {kept}" in result.stderr
    assert las(kept) > 0.9 and [*map(files, earlier)] == before
    assert str(tmp_path) not in (kept / "config.cfg").read_text()


def test_an_interruption_keeps_an_earlier_checkpoint_if_that_is_better(
    command, tmp_path, monkeypatch
):
    config = read_config(str(toy.small_config(tmp_path)))
    config["training"]["eval_frequency"] = 90
    config.to_disk(tmp_path / "small.cfg")
    steps, learn = iter(range(10_000)), Trainer.learn

    def learn_or_forget(trainer, *given):
        if next(steps) == 95:
            for node in trainer.model.walk():
                for name in {"W"} & set(node.param_names):
                    node.get_param(name)[:] *= -1
            raise KeyboardInterrupt
        return learn(trainer, *given)

    monkeypatch.setattr(Trainer, "learn", learn_or_forget)
    assert fastdep(*command, "--config", tmp_path / "small.cfg").exit_code == 130
    assert las(tmp_path / "model.interrupted") > 0.9 and not (tmp_path / "model").exists()


def test_an_interruption_after_the_last_step_keeps_the_model(command, tmp_path, monkeypatch):
    monkeypatch.setattr(finishing, "tune_thresholds", lambda *_: signal.raise_signal(signal.SIGINT))
    assert fastdep(*command, "--max-steps", 2).exit_code == 130
    assert "nsubj" in spacy.load(tmp_path / "model.interrupted").get_pipe("fast_dep").labels


def test_a_run_shorter_than_the_warm_up_still_learns(command, tmp_path):
    succeeds(*command, "--max-steps", 50)
    assert las(tmp_path / "model") == 1


def test_a_config_that_ends_between_scores_keeps_its_last_weights(command, tmp_path):
    config = read_config(str(toy.small_config(tmp_path)))
    config["training"]["max_steps"] = 100
    config["training"]["optimizer"]["learn_rate"]["warmup_steps"] = 5
    config.to_disk(tmp_path / "small.cfg")
    succeeds(*command, "--config", tmp_path / "small.cfg")
    assert las(tmp_path / "model") > 0.9


@pytest.mark.parametrize(
    ("schedule", "steps", "expected"),
    [
        ({}, 30, {"warmup_steps": 3, "total_steps": 30}),
        ({}, 2000, {"warmup_steps": 100, "total_steps": 2000}),
        ({"warmup_steps": 1200, "total_steps": 12000}, 30, {"warmup_steps": 6, "total_steps": 60}),
        ({"warmup_steps": "${training.eval_frequency}"}, 60, {"warmup_steps": 10}),
        ({"num_steps": 6000}, 30, {"num_steps": 30}),
    ],
)
def test_schedules_are_scaled_to_the_steps(schedule, steps, expected):
    config = read_config("fast")
    config["training"]["optimizer"]["learn_rate"].update(schedule)
    set_steps(config, steps)
    training = config.interpolate()["training"]
    assert expected.items() <= training["optimizer"]["learn_rate"].items()
    assert training["before_update"]["total_steps"] == steps


def test_overwrite_replaces_the_pipeline_and_not_the_files_beside_it(command, tmp_path):
    spacy.blank("xx").to_disk(work := tmp_path / "model")
    (work / "notes.md").write_text("mine")
    trees = (tmp_path / "trees.conllu").rename(work / "train.conllu")
    before = trees.read_bytes()
    moved = [trees if part == tmp_path / "trees.conllu" else part for part in command]
    succeeds(*moved, "--max-steps", 1, "--overwrite")
    assert spacy.load(work).pipe_names == ["fast_dep"]
    assert trees.read_bytes() == before and (work / "notes.md").read_text() == "mine"


def test_a_config_or_a_teacher_that_is_read_is_not_replaced(command, tmp_path):
    toy.untrained({}).to_disk(work := tmp_path / "model")
    (link := tmp_path / "link").symlink_to(work)
    before = files(work)
    teacher = [["--teacher", link, "--text", "a.txt"]] if command[0] == "distill" else []
    for options in (*teacher, ["--config", link / "config.cfg"]):
        assert "is an input" in error_of(*command, *options, "--overwrite")
    assert files(work) == before
