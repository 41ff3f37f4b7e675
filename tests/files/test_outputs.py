import gzip
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from support import bulk, toy
from support.commands import error_of, python, succeeds

from spacy_fastdep.errors import UserError
from spacy_fastdep.files.outputs import output_pipeline, refuse_inputs_as_outputs

RELEASED = Path(__file__).parents[1] / "data" / "format-1" / "tables"


@pytest.fixture
def trees(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return toy.write(tmp_path / "trees.conllu", 5)


@pytest.mark.parametrize("command", ["parse", "convert", "show"])
def test_an_output_is_never_an_input(command, trees):
    before = trees.read_bytes()
    os.symlink(trees, "soft.conllu")
    os.link(trees, "hard.conllu")
    os.symlink(trees.parent, "here")
    for name in ("trees.conllu", "soft.conllu", "hard.conllu", "here/trees.conllu"):
        assert "is an input" in error_of(command, trees, "-o", name, "--overwrite")
        assert "is an input" in error_of(command, name, "-o", trees, "--overwrite")
    assert trees.read_bytes() == before


def test_an_output_in_a_folder_is_never_an_input(trees):
    os.mkdir("out")
    os.link(trees, "out/trees.conllu")
    assert "is an input" in error_of("parse", trees, "-o", "out", "--overwrite")
    assert "is an input" in error_of("parse", trees, "-o", f"file://{trees}", "--overwrite")


@pytest.mark.parametrize(
    ("arguments", "stream"),
    [
        (["parse", "-", "-o", "trees.conllu", "--overwrite"], "stdin"),
        (["parse", "trees.conllu"], "stdout"),
        (["check", "trees.conllu"], "stdout"),
    ],
)
def test_nor_is_it_through_a_redirection(arguments, stream, trees):
    before = trees.read_bytes()
    with trees.open("rb" if stream == "stdin" else "ab") as file:
        command = [sys.executable, "-m", "spacy_fastdep", *arguments]
        result = subprocess.run(command, stderr=subprocess.PIPE, text=True, **{stream: file})
    assert "is an input" in result.stderr and trees.read_bytes() == before


@pytest.mark.parametrize("command", [["parse", "trees.conllu"], ["show", "Otters swim."]])
def test_nor_is_it_a_file_of_the_model(command, trees):
    before = bulk.contents(model := shutil.copytree(RELEASED, trees.parent / "model"))
    assert "is an input" in error_of(*command, "-m", model, "-o", "model/meta.json", "--overwrite")
    assert bulk.contents(model) == before


def test_a_device_may_be_both():
    succeeds("parse", os.devnull, "-o", os.devnull)


def test_a_pipeline_replaces_only_a_pipeline_s_files(tmp_path):
    work = shutil.copytree(RELEASED, tmp_path / "work")
    mine = dict.fromkeys(["notes.md", "data/model", "vocab/mine.txt", "fast_dep/log"], b"mine")
    (work / "data").mkdir()
    for name, data in mine.items():
        (work / name).write_bytes(data)
    refuse_inputs_as_outputs([work / name for name in mine], [work])
    with pytest.raises(UserError, match="config.cfg is an input"):
        refuse_inputs_as_outputs([work / "config.cfg"], [work])

    before = bulk.contents(work)
    with pytest.raises(KeyboardInterrupt), output_pipeline(work, overwrite=True) as draft:
        (draft / "meta.json").write_text("half")
        raise KeyboardInterrupt
    assert bulk.contents(work) == before

    new = dict.fromkeys(["config.cfg", "meta.json", "parser/model"], b"new")
    with output_pipeline(work, overwrite=True) as draft:
        (draft / "parser").mkdir()
        for name, data in new.items():
            (draft / name).write_bytes(data)
    assert bulk.contents(work) == mine | new and not list(work.glob(".*"))


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(mode, trees):
    for command, output, file in [
        ("parse", "a.conllu", "a.conllu"),
        ("parse", "out/", "out/trees.conllu"),
        ("convert", "b.conllu", "b.conllu"),
    ]:
        Path(file).parent.mkdir(exist_ok=True)
        Path(file).write_text("old")
        os.chmod(file, mode)
        succeeds(command, trees, "-o", output, "--overwrite")
        assert stat.S_IMODE(os.stat(file).st_mode) == mode and Path(file).read_text() != "old"


def test_every_file_but_a_part_is_on_the_disk_before_it_has_its_name(trees, monkeypatch):
    events, fsync, replace = [], os.fsync, os.replace

    def flushing(descriptor):
        events.append(os.fstat(descriptor).st_ino)
        fsync(descriptor)

    def moving(draft, target):
        if "parts" not in Path(target).parts:  # those have checksums instead
            moves.append((len(events), os.stat(draft).st_ino, os.stat(Path(target).parent).st_ino))
        replace(draft, target)

    moves = []
    monkeypatch.setattr(os, "fsync", flushing)
    monkeypatch.setattr(os, "replace", moving)
    source = bulk.write_jsonl(Path("a.jsonl"), bulk.texts(20))
    succeeds("parse", source, "-o", "out/", "--shard-size", 1)
    succeeds("convert", trees, "-o", "b.conllu")
    assert len(moves) == 4
    assert all(events[at - 1 : at + 1] == [file, folder] for at, file, folder in moves)


def test_compressed_output_holds_no_name_or_date(trees):
    succeeds("convert", trees, "-o", "a.conllu.gz")
    data = Path("a.conllu.gz").read_bytes()
    assert gzip.decompress(data) == trees.read_bytes() and data[3:8] == bytes(5)


def test_local_files_need_no_slow_import(trees):
    command = ["-X", "importtime", "-m", "spacy_fastdep", "parse", trees, "-o", "out.conllu"]
    found = {line.rpartition("|")[2].strip() for line in python(*command).stderr.splitlines()}
    slow = {"spacy", "thinc", "pyarrow", "fsspec", "dask", "distributed", "tqdm", "typer"}
    assert "numpy" in found and not slow & found
