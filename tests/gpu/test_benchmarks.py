"""The measurements of `make gpu-check` run, on tiny batches."""

from pathlib import Path

import pytest
from support import toy
from support.commands import python
from thinc.api import use_ops

from benchmarks.gpu import engine as gpu_engine
from benchmarks.gpu import pipeline as gpu_pipeline
from benchmarks.gpu import timing as gpu_timing

PARTS = [gpu_engine.output, gpu_engine.speed, gpu_engine.arrow, gpu_engine.sweep]
PARTS += [gpu_pipeline.training, gpu_pipeline.docs]


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.__name__)
def test_a_part_gives_its_first_and_last_rows(part, tmp_path, monkeypatch):
    monkeypatch.setattr(gpu_timing, "SECONDS", 1e-9)
    rows = list(part(toy.write(tmp_path / "dev.conllu", 5), True))
    with use_ops("numpy"):
        assert rows[0][1]() and rows[-1][1]()


def test_text_to_arrow_counts_the_words_in_the_table(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(gpu_engine, "rate", lambda prepare: prepare()())
    assert gpu_engine.text_to_arrow("en_ewt_fast", 0, 2, ["Otters swim.", "They eat fish."]) == 7


def test_a_row_that_fails_is_reported_and_the_next_is_measured(capsys):
    assert not gpu_timing.print_rows([("first", lambda: 1 // 0), ("second", lambda: 1234)])
    printed = capsys.readouterr().out
    assert "ZeroDivisionError" in printed and printed.split()[-2:] == ["second", "1,234"]


def test_the_engines_checks_need_no_spacy(tmp_path):
    script = "-m", gpu_engine.__name__, "output", toy.write(tmp_path / "dev.conllu", 5)
    # As in `check.py`, so that an unbuilt checkout does not hide the installed package.
    (tmp_path / "benchmarks").symlink_to(Path(gpu_engine.__file__).parents[1])
    result = python("-X", "importtime", *script, cwd=tmp_path)
    assert "the same" in result.stdout and " numpy\n" in result.stderr
    assert " spacy\n" not in result.stderr and " thinc\n" not in result.stderr
