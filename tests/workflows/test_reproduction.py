from pathlib import Path

import pytest
from support import toy

from workflow import ud
from workflow.corpus import Corpus
from workflow.reproduction import study
from workflow.reproduction.runs import Plan, Run
from workflow.reproduction.variants import COMPARISONS, TABLES, VARIANTS


@pytest.fixture
def plan(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for split in ("train", "dev", "test"):
        toy.write(Path("toy", f"xx-{split}.conllu"), 10)
    ud.convert(Path("toy"), "xx", Corpus("ud"))
    return Plan("ud", budget=2, max_steps=2)


def test_every_variant_is_in_a_table():
    assert {name for table in TABLES.values() for name in table} == set(VARIANTS)
    assert {name for pair in COMPARISONS for name in pair} <= set(VARIANTS)


@pytest.mark.slow
def test_the_study_writes_its_report_and_resumes(plan, monkeypatch):
    monkeypatch.setattr(study, "CLOSE", 101)
    monkeypatch.setattr(study, "COMPARISONS", COMPARISONS[:1])
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    study.reproduce(plan, jobs=2)
    tables = (plan.results / "tables.md").read_text("utf-8")
    assert "| cubic | 3 |" in tables and "| sextic | 1 |" in tables
    assert {path.stem for path in plan.results.glob("*.png")} == {
        "speed-accuracy",
        "tags",
        "labels",
    }

    lost = Run(plan, "relu")
    lost.record.unlink()
    times = {path: path.stat().st_mtime_ns for path in lost.record.parent.iterdir()}
    study._finish([Run(plan, "main"), lost], jobs=2)
    assert lost.result() is not None
    assert times == {path: path.stat().st_mtime_ns for path in times}

    assert Run(Plan("ud", budget=1, max_steps=2), "main").result() is None
    toy.write(Corpus("ud").file("test.conllu"), 11)
    assert lost.result() is None
