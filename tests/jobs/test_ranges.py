"""Workers that read their own ranges, and Parquet that is joined without being decoded."""

import gzip
import io
import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace

import duckdb
import polars
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import bulk, toy
from support.commands import error_of, succeeds

from spacy_fastdep.annotations import Document
from spacy_fastdep.files.blocks import with_plain_ends
from spacy_fastdep.files.locations import Location
from spacy_fastdep.formats import arrow, chunks, records, thrift
from spacy_fastdep.formats.records import Chunk
from spacy_fastdep.jobs import cutter, drafts, executors, ranges, tasks
from spacy_fastdep.jobs.recipe import JobRecipe
from spacy_fastdep.jobs.shards import Source

RECIPE = JobRecipe("", None, 0, "lines", None, "text", None, "jsonl", None, 8)
PIECES = ["\n", "\n\n", "\r", "\r\n", " ", "\t", "\f", "\x1c", "\xa0", "\ufeff", "a", "1\tb", "# é"]
TEXTS = st.lists(st.sampled_from([*map(str.encode, PIECES), b"\xe9"]), max_size=60).map(b"".join)


@pytest.fixture
def with_workers(monkeypatch):
    """Makes `--processes 2` use threads, which start at once and see what a test has patched."""
    with ThreadPoolExecutor(2) as pool:
        workers = executors.Workers(pool, lambda: 2)
        monkeypatch.setattr(executors, "_in_processes", lambda *_: nullcontext(workers))
        yield ["--processes", 2]


def found_in(records):
    """A paragraph's line is never shown."""
    return [one[1:] if isinstance(one.content, Document) else one for one in records]


@settings(max_examples=300, deadline=None)
@given(TEXTS, st.sampled_from(["lines", "paragraphs", "conllu"]), st.integers(1, 9), st.booleans())
def test_ranges_give_the_shards_of_a_stream(tmp_path_factory, data, kind, size, has_low_limits):
    file = Location.of(tmp_path_factory.getbasetemp() / "ranges.txt")
    with open(file.path, "wb") as out:
        out.write(data := b"first\n" + data)
    source, found = Source("a", file, file.facts()), []
    recipe = replace(RECIPE, input_format=kind, shard_bytes=size)
    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(1) as pool:
        if has_low_limits:
            patch.setattr(chunks, "MAX_RECORDS", 2)
            patch.setattr(chunks, "MAX_RECORD_BYTES", 6 if kind == "lines" else 160)
        for workers in (None, executors.Workers(pool)):
            reading = cutter.Cutter(source, recipe, True, workers)
            found.append([shard.loaded()._replace(share=0) for shard in reading.shards()])
            assert reading.digest() == source.digest()
    assert found[0] == found[1]
    own, plain = [one for shard in found[0] for one in shard.records()], with_plain_ends(data)
    if kind == "conllu":
        assert b"\xef\xbb\xbf" in data or b"".join(one.content for one in own) == plain
        assert [one.line for one in own[1:]] == [
            one.line + one.content.count(b"\n") for one in own[:-1]
        ]
    else:
        assert found_in(own) == found_in(Chunk(plain).records(kind))


@settings(max_examples=300, deadline=None)
@given(TEXTS, st.sampled_from(["lines", "paragraphs"]))
def test_a_chunk_read_at_once_has_the_texts_of_its_records(data, kind):
    chunk = Chunk(with_plain_ends(data))
    found = chunk.records(kind)
    assert chunk.count(kind) == max((one.number for one in found), default=0)
    if b"\xe9" in data:
        assert chunk.texts(kind) is None
    elif kind == "lines":
        assert chunk.texts(kind) == [records.decoded(one.content).strip() for one in found]
    else:
        assert chunk.texts(kind) == [one.content.text for one in found]


def write_inputs(folder):
    texts = bulk.texts(120)
    bulk.write_jsonl(folder / "a.jsonl", [{"text": text} for text in texts])
    (folder / "b.txt").write_bytes("\r\n\r\n".join(texts).encode())
    (folder / "c.txt.gz").write_bytes(gzip.compress("\n".join(texts).encode()))
    (folder / "d.txt").write_text("\n".join(texts), "utf-16")
    toy.write(folder / "e.conllu", 200)
    for n_rows in (3, 25):
        table = pyarrow.table({"text": texts, "other": texts[::-1]})
        pyarrow.parquet.write_table(table, folder / f"f{n_rows}.parquet", row_group_size=n_rows)
    return texts


def test_workers_change_no_byte_and_the_inputs_are_known_again(tmp_path, with_workers, monkeypatch):
    monkeypatch.setattr(drafts, "_BYTES_A_TASK", 30_000)
    texts = write_inputs(tmp_path / "in")
    arguments = ["parse", tmp_path / "in", "--shard-size", 1, "--output-format", "jsonl", "-o"]
    with monkeypatch.context() as patch:
        patch.delattr(Location, "checksum")  # which would read an input a second time
        succeeds(*arguments, tmp_path / "one")
        succeeds(*arguments, tmp_path / "two", *with_workers)
    outputs = bulk.contents(tmp_path / "two")
    assert outputs == bulk.contents(tmp_path / "one")
    for name in outputs.keys() - {"e.jsonl"}:
        rows = bulk.read_jsonl(outputs[name].decode())
        assert [(int(row["id"]), row["text"]) for row in rows] == list(enumerate(texts, 1))
    assert "7 of 7 files were done" in succeeds(*arguments, tmp_path / "two").stderr


@pytest.mark.parametrize("name", ["a.jsonl", "b.txt", "e.conllu", "f3.parquet", "f25.parquet"])
def test_the_main_process_reads_no_record(name, tmp_path, with_workers, monkeypatch):
    write_inputs(tmp_path)
    shards, to_part = [], tasks.OutputTasks.to_part
    monkeypatch.setattr(tasks.OutputTasks, "to_part", lambda *a: shards.append(a[1]) or to_part(*a))
    succeeds("parse", tmp_path / name, "--shard-size", 1, "-o", tmp_path / "out/x", *with_workers)
    assert len(shards) > 5 and all(callable(shard.content) for shard in shards)
    lines = (tmp_path / "out/x").read_text().split("\n")
    ids = [line for line in lines if line.startswith("# sent_id")]
    assert len(set(ids)) == len(ids) > 100


def test_a_late_fault_has_its_own_line(tmp_path, with_workers):
    lines = [json.dumps({"text": text}) + "\n\n" for text in bulk.texts(100)]
    (source := tmp_path / "a.jsonl").write_text("".join([*lines, "{\n", lines[0]]))
    arguments = ["parse", source, "--shard-size", 1, "-o", tmp_path / "b.jsonl", *with_workers]
    assert "a.jsonl, line 201: not JSON" in error_of(*arguments)
    assert not list(tmp_path.rglob("joined"))
    assert "from an earlier run" in succeeds(*arguments, "--skip-bad").stderr
    assert bulk.read_jsonl((tmp_path / "b.jsonl").read_text())[-1]["id"] == "102"


def test_a_survey_inside_a_long_line_reads_only_its_own_stretch(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_bytes(b"word " * 400_000 + b"\nlast\n")
    file, read, sizes = Location.of(tmp_path / "a.txt"), ranges._read, []
    monkeypatch.setattr(ranges, "_read", lambda s, a, b: sizes.append(b - a) or read(s, a, b))
    found = ranges.survey_text(Source("a", file, file.facts()), "lines", 1024, 4096, 8192)
    assert found == ([], False) and sum(sizes) < 100_000


def test_a_range_that_changes_after_its_survey(tmp_path, with_workers, monkeypatch):
    source, read = bulk.write_jsonl(tmp_path / "a.jsonl", bulk.texts(20)), ranges.read_chunk
    dates, changed = source.stat(), source.read_bytes().replace(b"Case", b"Item")

    def changing(*arguments):
        with source.open("r+b") as file:
            file.write(changed)
        os.utime(source, ns=(dates.st_atime_ns, dates.st_mtime_ns))
        return read(*arguments)

    monkeypatch.setattr(ranges, "read_chunk", changing)
    assert "changed while" in error_of("parse", source, "--shard-size", 1, *with_workers)


@pytest.mark.parametrize("layout", ["documents", "words"])
def test_joined_parquet_is_the_same_to_any_reader_and_for_any_threads(
    layout, tmp_path, monkeypatch
):
    monkeypatch.setattr(arrow, "_MIN_CHUNK", 10)
    source = bulk.write_jsonl(tmp_path / "a.jsonl", bulk.texts(150))
    for name, size, threads in [("whole", 1024, 1), ("one", 1, 1), ("three", 1, 3)]:
        options = "--layout", layout, "--shard-size", size, "--threads", threads
        succeeds("parse", source, *options, "-o", tmp_path / f"{name}.parquet")
    joined = tmp_path / "one.parquet"
    assert joined.read_bytes() == (tmp_path / "three.parquet").read_bytes()
    assert pyarrow.parquet.read_metadata(joined).num_row_groups > 15
    expected = pyarrow.parquet.read_table(tmp_path / "whole.parquet").to_pylist()
    assert pyarrow.parquet.read_table(joined).to_pylist() == expected
    assert polars.read_parquet(joined).to_dicts() == expected
    assert duckdb.read_parquet(str(joined)).fetchall() == [tuple(r.values()) for r in expected]


def test_a_footer_is_written_as_it_was_read():
    table = pyarrow.table({f"c{n}": [[-n], None] for n in range(20)} | {"yes": [True, False]})
    pyarrow.parquet.write_table(table, out := io.BytesIO(), write_page_index=True)
    data = out.getvalue()
    footer = data[-8 - int.from_bytes(data[-8:-4], "little") : -8]
    assert thrift.encode(thrift.decode(footer)) == footer
