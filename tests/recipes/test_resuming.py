"""A run that is cut off goes on, and ends as if it never had been."""

import errno
import signal
import subprocess
import sys

import pytest
from support import inflected, toy
from support.commands import error_of, succeeds

from spacy_fastdep import train
from spacy_fastdep.errors import UserError
from spacy_fastdep.files.locations import Location
from spacy_fastdep.files.outputs import output_file, output_folder
from spacy_fastdep.pipeline import callbacks
from spacy_fastdep.recipes import report, stages
from spacy_fastdep.recipes.configs import read_config
from spacy_fastdep.training.trainer import Trainer


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.fixture
def options(tmp_path, monkeypatch):
    monkeypatch.setattr(stages, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(callbacks, "STEPS_AN_ENGINE", 7)
    trees = inflected.write(tmp_path / "trees.conllu", inflected.sentences(80))
    return {"treebanks": trees, "lang": "xx", "config": toy.small_config(tmp_path), "max_steps": 30}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["packed", "silver", "examples"])
def test_a_crash_loses_nothing_and_changes_nothing(kind, options, tmp_path, monkeypatch, capsys):
    config = read_config(str(options["config"]))
    config["training"].update(eval_frequency=8, accumulate_gradient=2 if kind == "examples" else 1)
    config["training"]["optimizer"]["use_averages"] = kind == "examples"
    config.to_disk(options["config"])
    if kind == "silver":
        options["silver"] = toy.write(tmp_path / "silver.conllu", 200, seed=4)
    train(output=tmp_path / "whole", **options)

    calls, learn = [], Trainer.learn

    def learn_or_crash(*given):
        calls.append(given)
        if len(calls) in (5, 26):
            raise RuntimeError("a crash")
        return learn(*given)

    monkeypatch.setattr(Trainer, "learn", learn_or_crash)
    for _ in range(2):
        with pytest.raises(RuntimeError, match="a crash"):
            train(output=tmp_path / "cut", **options)
    train(output=tmp_path / "cut", **options)
    assert capsys.readouterr().err.count("Going on from step") == 2
    assert contents(tmp_path / "cut") == contents(tmp_path / "whole")


def test_a_full_disk_is_named_and_the_run_goes_on(options, tmp_path, monkeypatch):
    train(output=tmp_path / "whole", **options)
    writes, write = iter(range(1000)), Location.write

    def write_or_fail(*given):
        if next(writes) == 20:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(*given)

    monkeypatch.setattr(Location, "write", write_or_fail)
    with pytest.raises(UserError, match="cannot write .*checkpoint: No space left"):
        train(output=tmp_path / "cut", **options)
    train(output=tmp_path / "cut", **options)
    assert contents(tmp_path / "cut") == contents(tmp_path / "whole")


def test_only_the_stages_whose_inputs_changed_run_again(options, tmp_path, capsys):
    def reused(**changes):
        train(output=tmp_path / "model", overwrite=True, **options | changes)
        lines = capsys.readouterr().err.splitlines()
        return [line.split()[2] for line in lines if line.startswith("Using the")]

    assert reused() == []
    assert reused() == ["tokenizer", "network", "pruning", "morphology"]
    assert reused(bits=4) == ["tokenizer", "network"]
    assert reused(max_steps=29) == ["tokenizer"]
    for result in tmp_path.glob(".model.fastdep-stages/tokenizer-*/result"):
        result.write_bytes(result.read_bytes()[:-1])
    assert reused(max_steps=29) == ["network", "pruning", "morphology"]
    inflected.write(options["treebanks"], inflected.sentences(81))
    assert reused(max_steps=29) == []
    assert len(list(tmp_path.glob(".model.fastdep-stages/*/*"))) == 4


def test_the_weight_of_silver_is_an_input_of_the_network(options, tmp_path, capsys):
    options |= {"silver": toy.write(tmp_path / "silver.conllu", 200, seed=4), "max_steps": 2}
    for weight in (1, 20):
        train(output=tmp_path / "model", silver_weight=weight, overwrite=True, **options)
    assert "Using the network" not in capsys.readouterr().err


def test_a_crash_while_scoring_needs_no_overwrite(options, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(report, "scores_of", lambda *_, **__: 1 / 0)
        train(output=tmp_path / "model", **options)
    assert train(output=tmp_path / "model", **options).dev["LAS"] > 0


def test_two_runs_can_t_share_an_output(options, tmp_path):
    given = "train", options["treebanks"], "--lang", "xx", "--max-steps", 1, "-o", tmp_path / "out"
    with stages.Stages(tmp_path / "out").claimed():
        assert "another job is writing" in error_of(*given)
    succeeds(*given)


@pytest.mark.slow
@pytest.mark.parametrize("opener", ["output_folder(path)", "output_file(path, False)"])
def test_the_next_run_clears_the_draft_of_one_that_was_killed(opener, tmp_path):
    script = f"""
import os, pathlib, sys
from spacy_fastdep.files.outputs import output_file, output_folder
path = pathlib.Path(sys.argv[1])
with {opener}:
    os.kill(os.getpid(), 9)"""
    killed = subprocess.run([sys.executable, "-c", script, path := tmp_path / "out"])
    assert killed.returncode == -signal.SIGKILL and len(list(tmp_path.iterdir())) == 1
    with output_folder(path) if "folder" in opener else output_file(path, False):
        pass
    assert list(tmp_path.rglob("*")) == [path]
