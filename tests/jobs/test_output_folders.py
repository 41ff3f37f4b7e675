"""An output folder holds only outputs, of one release unless the user chooses otherwise."""

import json
import os
import shutil
import stat
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

import duckdb
import fsspec
import polars
import pyarrow.parquet
import pytest
from support import bulk, toy
from support.commands import error_of, python, succeeds

from spacy_fastdep.files import locks
from spacy_fastdep.files.locations import Location
from spacy_fastdep.jobs import releases

DATA = Path(__file__).parents[1] / "data"
PARQUET = ["--output-format", "parquet", "--skip-bad", "--shard-size", 1]
LISTS = Path(".out.fastdep-job/skipped")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def n_rows(tmp_path):
    """Of the inputs in the folder `in`, which are of every kind."""
    bulk.write_jsonl(tmp_path / "in" / "a.jsonl", bulk.texts(20))
    Path("in/b.jsonl").write_text('{"text": "Otters swim."}\n{\n')
    Path("in/_c.txt").write_text("Herons wait.")
    Path("in/empty.txt").touch()
    toy.write(tmp_path / "in" / "d.conllu", 2)
    return 24


def everything_in(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_polars_pyarrow_and_duckdb_read_the_folder(n_rows):
    assert str(LISTS) in succeeds("parse", "in", "-o", "out/", *PARQUET).stderr
    assert len(polars.read_parquet("out/")) == len(pyarrow.parquet.read_table("out/")) == n_rows
    assert duckdb.sql("select count(*) from read_parquet('out/*')").fetchall() == [(n_rows,)]
    assert json.loads((LISTS / "b.parquet.skipped").read_text())["line"] == 2
    succeeds("parse", "in", "-o", "lines/", "--output-format", "jsonl", "--skip-bad")
    assert {Path(name).suffix for name in everything_in("lines")} == {".jsonl"}


@pytest.mark.slow
def test_integration_pandas_and_spark_read_the_folder(n_rows, monkeypatch):
    if not os.environ.get("FASTDEP_REQUIRE_INTEGRATIONS") and not find_spec("pyspark"):
        pytest.skip("pyspark is not installed")
    succeeds("parse", "in", "-o", "out/", *PARQUET)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    script = """if True:
        import pandas
        from pyspark.sql import SparkSession

        spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", False)
        print(len(pandas.read_parquet("out/")), spark.getOrCreate().read.parquet("out/").count())
    """
    assert python("-c", script).stdout.split()[-2:] == [str(n_rows)] * 2


def test_a_job_that_stopped_leaves_a_readable_folder(n_rows):
    Path("in/z.jsonl").write_text(Path("in/a.jsonl").read_text() + "{\n")
    Path("in/b.jsonl").unlink()
    assert "z.jsonl, line 21" in error_of("parse", "in", "-o", "out/", *PARQUET[:2], *PARQUET[3:])
    assert len(polars.read_parquet("out/")) == n_rows - 1


def test_deleting_the_folder_starts_afresh(n_rows):
    succeeds("parse", "in", "-o", "out/", *PARQUET)
    shutil.rmtree("out")
    succeeds("parse", "in/a.jsonl", "-o", "out/")
    assert list(everything_in("out")) == ["a.conllu"] and not LISTS.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no modes")
def test_the_state_is_as_private_as_the_folder(n_rows):
    os.mkdir("out", 0o700)
    succeeds("parse", "in", "-o", "out/", *PARQUET)
    assert stat.S_IMODE(LISTS.parent.stat().st_mode) == 0o700


def test_a_mount_keeps_its_own_state(n_rows, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "ismount", lambda path: path.endswith("out"))
        succeeds("parse", "in", "-o", "out/", *PARQUET)
        assert "5 of 5 files" in succeeds("parse", "in", "-o", "out/", *PARQUET).stderr
    assert sorted(os.listdir()) == ["in", "out"]
    assert len(pyarrow.parquet.read_table("out/")) == n_rows
    assert "5 of 5 files" in succeeds("parse", "in", "-o", "out/", *PARQUET).stderr
    assert len(polars.read_parquet("out/")) == n_rows and (LISTS / "b.parquet.skipped").exists()


@pytest.fixture
def released(tmp_path):
    """The command of a half-finished job of format 2."""
    shutil.copytree(DATA / "job-format-2", tmp_path, dirs_exist_ok=True)
    return ["parse", "in", *PARQUET, "-o"]


def test_after_an_upgrade_the_user_chooses(released):
    before = everything_in("out")
    message = error_of(*released, "out")
    assert all(part in message for part in ("a.parquet", "--mix-releases", "--overwrite"))
    assert everything_in("out") == before
    succeeds(*released, "fresh")
    succeeds(*released, "out", "--overwrite")
    assert everything_in("out") == everything_in("fresh")


@pytest.mark.parametrize("place", ["beside", "inside", "store"])
def test_a_job_of_format_2_is_taken_up(released, place, tmp_path, monkeypatch):
    before, output, lists = everything_in("out"), "out", LISTS
    succeeds(*released, "fresh")
    if place == "inside":
        monkeypatch.setattr(os.path, "ismount", lambda path: True)
        lists = Path("out/.fastdep-job/skipped")
    if place == "store":
        monkeypatch.setattr(locks, "LEASE_SECONDS", 0.05)
        store, output = fsspec.filesystem("memory"), f"memory://{tmp_path}/out"
        store.pipe({f"{output}/{name}": data for name, data in before.items()})
        shutil.rmtree("out")
    assert "1 of 2 files were done" in succeeds(*released, output, "--mix-releases").stderr
    assert "2 of 2 files were done" in succeeds(*released, output).stderr
    if place == "store":
        store.get(f"{tmp_path}/", f"{tmp_path}/", recursive=True)
    found = bulk.contents(Path("out")) if place == "inside" else everything_in("out")
    assert found == everything_in("fresh") | {"a.parquet": before["a.parquet"]}
    assert (lists / "a.parquet.skipped").read_bytes() == before["a.parquet.skipped"]


def test_one_file_of_format_2_is_taken_up(released):
    for name in ("all.parquet", "fresh.parquet"):
        succeeds(*released, name)
    assert Path("all.parquet").read_bytes() == Path("fresh.parquet").read_bytes()


@pytest.mark.parametrize("n_moves", range(6))
def test_a_migration_that_is_cut_off_is_finished_later(released, n_moves, monkeypatch):
    moves, move = iter(range(n_moves)), Location.move_to

    def failing(self, target):
        if next(moves, None) is None:
            raise OSError("the disk is gone")
        move(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Location, "move_to", failing)
        assert "the disk is gone" in error_of(*released, "out", "--mix-releases")
    assert "1 of 2 files were done" in succeeds(*released, "out", "--mix-releases").stderr
    assert sorted(everything_in("out")) == ["a.parquet", "b.parquet"]
    assert (LISTS / "a.parquet.skipped").exists()


def test_outputs_of_other_inputs_are_not_mixed_in_either(n_rows, monkeypatch):
    succeeds("parse", "in/a.jsonl", "-o", "out/")
    monkeypatch.setattr(releases, "OUTPUT_VERSION", releases.OUTPUT_VERSION + 1)
    assert "1 of 1 files" in succeeds("parse", "in/a.jsonl", "-o", "out/").stderr
    for options in ([], ["--overwrite"]):
        assert "(a.conllu)" in error_of("parse", "in/d.conllu", "-o", "out/", *options)
    succeeds("parse", "in/d.conllu", "-o", "out/", "--mix-releases")
    assert sorted(everything_in("out")) == ["a.conllu", "d.conllu"]


def test_an_upgrade_of_spacy_counts_where_spacy_does_some_of_the_work(n_rows, monkeypatch):
    for tokenizer in ("model", "spacy"):
        succeeds("parse", "in/_c.txt", "-o", f"{tokenizer}/", "--tokenizer", tokenizer)
    monkeypatch.setattr(metadata, "version", lambda name: "99")
    command = "parse", "in/_c.txt", "in/empty.txt", "-o"
    assert "1 of 2 files" in succeeds(*command, "model/").stderr
    assert "--mix-releases" in error_of(*command, "spacy/", "--tokenizer", "spacy")
