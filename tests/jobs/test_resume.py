import errno
import os
import random
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from support import bulk, toy
from support.commands import error_of, succeeds
from support.processes import dask_cluster, started, wait_until

from spacy_fastdep.cli import parse as parse_command
from spacy_fastdep.errors import UserError
from spacy_fastdep.files import locks
from spacy_fastdep.files.locations import Location
from spacy_fastdep.files.urls import locate
from spacy_fastdep.jobs import tasks, worker
from spacy_fastdep.jobs.ledger import STATE_FOLDER
from spacy_fastdep.opening import Setup

DATA = Path(__file__).parents[1] / "data"
SMALL = ["--shard-size", 1]


def write_corpus(folder, size):
    bulk.write_jsonl(folder / "big.jsonl", bulk.texts(size))
    toy.write(folder / "deep" / "trees.conllu", size // 2)
    (folder / "small.txt").write_text("Otters swim.\n\nHerons wait.")
    return folder


@pytest.fixture
def corpus(tmp_path):
    return write_corpus(tmp_path / "in", 30)


@pytest.fixture(scope="module")
def long_job(tmp_path_factory):
    """Its arguments, and what an unbroken run gives. Its shards are many, so it takes a while."""
    folder = tmp_path_factory.mktemp("long")
    arguments = ["parse", write_corpus(folder / "in", 1200), *SMALL, "--compress", "gz"]
    succeeds(*arguments, "-o", folder / "out")
    return arguments, bulk.contents(folder / "out")


def state_of(output):
    return output.with_name(f".{output.name}{STATE_FOLDER}")


def n_parts(output):
    names = (name for _, _, names in os.walk(state_of(output) / "parts") for name in names)
    return sum(name.endswith(".json") for name in names)


def kill_and_resume(long_job, output, options, seed):
    arguments, expected = long_job
    rng = random.Random(seed)
    for _ in range(2):
        goal = n_parts(output) + rng.randint(1, 60)
        with started(*arguments, "-o", output, *options) as process:
            wait_until(lambda goal=goal: n_parts(output) >= goal, process)
            children = psutil.Process(process.pid).children()
        wait_until(lambda own=children: not any(map(is_alive, own)))
        assert all(expected[name] == data for name, data in bulk.contents(output).items())
    assert "from an earlier run" in succeeds(*arguments, "-o", output, *options).stderr
    assert bulk.contents(output) == expected


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
@pytest.mark.parametrize("processes", [1, 3])
def test_a_killed_job_ends_as_an_unbroken_one(long_job, processes, tmp_path):
    kill_and_resume(long_job, tmp_path / "out", ["--processes", processes], seed=processes)


@pytest.mark.slow
def test_a_dead_worker_is_reported_and_loses_nothing(long_job, tmp_path):
    (arguments, expected), output = long_job, tmp_path / "out"
    with started(*arguments, "-o", output, "--processes", 2, stderr=subprocess.PIPE) as process:
        wait_until(lambda: n_parts(output), process)
        psutil.Process(process.pid).children()[-1].kill()
        assert process.communicate()[1].startswith("error: a worker died") and process.returncode
    succeeds(*arguments, "-o", output)
    assert bulk.contents(output) == expected


@pytest.mark.slow
def test_on_dask_with_the_job_and_then_a_worker_killed(long_job, tmp_path):
    arguments, expected = long_job
    with dask_cluster(tmp_path, [1, 2]) as (address, workers):
        options = ["--scheduler", address]
        kill_and_resume(long_job, tmp_path / "killed", options, seed=0)

        output = tmp_path / "out"
        with started(*arguments, "-o", f"file://{output}", *options) as process:
            wait_until(lambda: n_parts(output) > 20, process)
            workers[0].send_signal(signal.SIGKILL)
            assert process.wait(120) == 0
        assert bulk.contents(output) == expected


@contextmanager
def disk_full_after(n_moves, monkeypatch):
    """Every file reaches its name by a move, so this can stop a job at each of its steps."""
    moves, move = iter(range(n_moves)), Location.receive

    def failing(*arguments, **options):
        if next(moves, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        move(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Location, "receive", failing)
        yield


@pytest.mark.parametrize("name", ["out", "out/all.parquet"])
def test_a_full_disk_at_every_step(corpus, name, tmp_path, monkeypatch):
    (corpus / "bad.jsonl").write_text("{\n")
    arguments = ["parse", corpus, *SMALL, "--skip-bad", "-o", tmp_path / name]
    moves, move = [], Location.receive
    with monkeypatch.context() as patch:
        patch.setattr(Location, "receive", lambda *a, **k: (moves.append(a), move(*a, **k)))
        succeeds(*arguments)
    expected = bulk.contents(tmp_path / "out")
    for n_moves in range(len(moves)):
        shutil.rmtree(tmp_path / "out")
        with disk_full_after(n_moves, monkeypatch):
            assert "No space left" in error_of(*arguments)
        assert all(expected[name] == data for name, data in bulk.contents(tmp_path / "out").items())
        succeeds(*arguments)
        assert bulk.contents(tmp_path / "out") == expected
        assert not n_parts(tmp_path / "out")


def test_only_missing_shards_are_parsed(corpus, tmp_path, monkeypatch):
    parsed, parse = [], tasks.parse_shard
    monkeypatch.setattr(tasks, "parse_shard", lambda *given: parsed.append(1) or parse(*given))
    arguments = ["parse", corpus / "big.jsonl", *SMALL, "-o"]
    succeeds(*arguments, tmp_path / "whole.conllu")
    n_shards = len(parsed)
    with disk_full_after(1 + 2 * 3, monkeypatch):
        error_of(*arguments, tmp_path / "out.conllu")
    first, second, _ = sorted(tmp_path.glob(".out*/parts/*/*/0*[!n]"))
    first.write_text("cut short")
    second.write_bytes(bytes(second.stat().st_size))  # as a power cut may leave it
    parsed.clear()
    succeeds(*arguments, tmp_path / "out.conllu")
    assert len(parsed) == n_shards - 1 > 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out.conllu", "whole.conllu"]
    assert (tmp_path / "out.conllu").read_bytes() == (tmp_path / "whole.conllu").read_bytes()


def test_a_part_that_is_spoilt_before_the_join(corpus, tmp_path, monkeypatch):
    arguments, assemble = ["parse", corpus, *SMALL, "-o"], tasks.OutputTasks.assemble

    def spoiling(self, parts, *rest):
        parts[0].part.location.write(bytes(parts[0].checksum.size))
        assemble(self, parts, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(tasks.OutputTasks, "assemble", spoiling)
        assert "run the command again" in error_of(*arguments, tmp_path / "a.parquet")
    for name in ("a.parquet", "b.parquet"):
        succeeds(*arguments, tmp_path / name)
    assert (tmp_path / "a.parquet").read_bytes() == (tmp_path / "b.parquet").read_bytes()


@pytest.mark.parametrize(
    "options", [["--model", "en_ewt_accurate"], ["--input-format", "lines"], ["--compress", "gz"]]
)
def test_another_model_or_option_is_not_mixed_in(corpus, options, tmp_path):
    succeeds("parse", corpus, "-o", tmp_path / "out")
    before = bulk.contents(tmp_path / "out")
    assert "with another" in error_of("parse", corpus, "-o", tmp_path / "out", *options)
    assert bulk.contents(tmp_path / "out") == before
    succeeds("parse", corpus, "-o", tmp_path / "out", *options, "--overwrite")
    succeeds("parse", corpus, "-o", tmp_path / "fresh", *options)
    assert bulk.contents(tmp_path / "out") == bulk.contents(tmp_path / "fresh")


def test_a_changed_input_is_noticed_whatever_its_date(corpus, tmp_path, monkeypatch):
    def change(path, old, new):
        dates = path.stat()
        path.write_text(path.read_text().replace(old, new))
        os.utime(path, ns=(dates.st_atime_ns, dates.st_mtime_ns))

    arguments = ["parse", corpus, *SMALL, "-o", tmp_path / "out"]
    with disk_full_after(7, monkeypatch):
        error_of(*arguments)
    change(corpus / "big.jsonl", "Case", "Item")
    assert "old parts are dropped" in succeeds(*arguments).stderr
    assert b"Case" not in bulk.contents(tmp_path / "out")["big.conllu"]

    change(corpus / "small.txt", "Otters", "Ravens")
    assert "small.txt has changed" in error_of(*arguments)
    assert "2 of 3 files were done" in succeeds(*arguments, "--overwrite").stderr
    assert b"Ravens" in bulk.contents(tmp_path / "out")["small.conllu"]


def test_an_input_that_changes_while_it_is_read(corpus, tmp_path, monkeypatch):
    parse = tasks.parse_shard

    def touching(*given):
        os.utime(corpus / "small.txt", (0, 0))
        return parse(*given)

    monkeypatch.setattr(tasks, "parse_shard", touching)
    assert "changed while" in error_of("parse", corpus / "small.txt", "-o", tmp_path / "out.conllu")


def test_the_user_s_files_are_kept_and_lost_outputs_are_made_again(corpus, tmp_path):
    arguments, mine = ["parse", corpus, "-o", tmp_path / "out"], tmp_path / "out" / "small.conllu"
    mine.parent.mkdir()
    mine.write_text("mine")
    assert "--overwrite" in error_of(*arguments)
    assert bulk.contents(mine.parent) == {"small.conllu": b"mine"}
    succeeds(*arguments, "--overwrite")
    expected = bulk.contents(mine.parent)
    mine.write_text("edited")
    assert "has changed since it was made" in error_of(*arguments)
    mine.unlink()
    succeeds(*arguments)
    assert bulk.contents(mine.parent) == expected


@pytest.mark.parametrize("scheme", ["", "memory://"])
def test_two_jobs_cannot_write_one_folder(corpus, scheme, tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "LEASE_SECONDS", 0.2)
    output = f"{scheme}{tmp_path}/out"
    with locks.claimed(locate(f"{scheme}{state_of(tmp_path / 'out')}") / "lock", output):
        assert "another job" in error_of("parse", corpus, "-o", output)
    succeeds("parse", corpus, "-o", output)


def test_a_released_state_is_taken_up_and_a_newer_one_is_not(tmp_path):
    shutil.copytree(DATA / "job-format-1", tmp_path, dirs_exist_ok=True)
    arguments = ["parse", tmp_path / "in", *SMALL, "-m", DATA / "format-1" / "tables", "-o"]
    job = tmp_path / "out" / STATE_FOLDER / "job.json"
    saved = job.read_text()
    job.write_text(saved.replace('"format_version": 1', '"format_version": 4'))
    assert "upgrade" in error_of(*arguments, tmp_path / "out", "--overwrite")
    job.write_text(saved)
    said = succeeds(*arguments, tmp_path / "out", "--mix-releases").stderr
    assert "1 of 2 files were done" in said and "from another release" in said
    succeeds(*arguments, tmp_path / "fresh")
    assert bulk.contents(tmp_path / "out") == bulk.contents(tmp_path / "fresh")


def test_a_worker_refuses_another_model():
    with pytest.raises(UserError, match="differs"):
        worker._load("en_ewt_fast", Setup(), "another fingerprint", "scalar")


def test_overwrite_spares_the_job_s_input_and_edited_files(corpus, tmp_path):
    output, options = tmp_path / "out", ["--output-format", "jsonl", "--overwrite"]
    succeeds("parse", corpus, "-o", output)
    (output / "small.conllu").write_text("edited")
    before = bulk.contents(output)
    assert "this job reads" in error_of("parse", output / "big.conllu", "-o", output, *options)
    assert bulk.contents(output) == before
    succeeds("parse", corpus / "big.jsonl", "-o", output, *options)
    assert list(bulk.contents(output)) == ["big.jsonl", "small.conllu"]


def test_a_file_that_appears_meanwhile_is_not_replaced(corpus, tmp_path, monkeypatch):
    output, parse = tmp_path / "out.conllu", tasks.parse_shard
    monkeypatch.setattr(tasks, "parse_shard", lambda *a: output.write_text("mine") and parse(*a))
    assert "exists" in error_of("parse", corpus / "small.txt", "-o", output)
    assert output.read_text() == "mine"


@pytest.mark.parametrize("options", [["-m", "en_ewt_accurate"], ["--output-format", "jsonl"]])
def test_the_old_result_stays_until_the_new_one_is_whole(corpus, options, tmp_path):
    arguments = ["parse", corpus, "-o", tmp_path / "out"]
    succeeds(*arguments)
    before = bulk.contents(tmp_path / "out")
    (corpus / "z.jsonl").write_text("{\n")
    assert "z.jsonl, line 1" in error_of(*arguments, *options, "--overwrite")
    assert bulk.contents(tmp_path / "out") == before
    (corpus / "z.jsonl").unlink()
    assert "3 of 3 files were done" in succeeds(*arguments, "--overwrite").stderr
    succeeds(*arguments, *options, "--overwrite")
    succeeds("parse", corpus, "-o", tmp_path / "fresh", *options)
    assert bulk.contents(tmp_path / "out") == bulk.contents(tmp_path / "fresh") != before


def test_a_leftover_list_of_skipped_records_blocks_nothing(tmp_path):
    source, output, aside = (tmp_path / name for name in ("a.jsonl", "b.jsonl", "b.jsonl.skipped"))
    for text, is_listed in [("{\n", True), ("[\n", True), ('{"text": "Hi."}', False)]:
        source.write_text(text)
        succeeds("parse", source, "-o", output, "--skip-bad")
        assert aside.exists() == is_listed
        output.unlink()
    aside.write_text("mine")
    succeeds("parse", source, "-o", output)
    assert aside.read_text() == "mine"


@pytest.mark.parametrize("has_new_files", [False, True])
def test_a_parquet_job_goes_on_after_an_upgrade(has_new_files, tmp_path, monkeypatch):
    shutil.copytree(DATA / "job-format-1-parquet", tmp_path, dirs_exist_ok=True)
    if has_new_files:
        for module in (parse_command, worker):
            monkeypatch.setattr(module, "fingerprint", lambda name: "of a retrained model")
    arguments = ["parse", tmp_path / "in", *SMALL, "--output-format", "parquet", "-o"]
    finished = bulk.contents(tmp_path / "out")
    said = succeeds(*arguments, tmp_path / "out", "--mix-releases").stderr
    assert "from another release: a.parquet" in said and "start afresh" in said
    succeeds(*arguments, tmp_path / "fresh")
    fresh = bulk.contents(tmp_path / "fresh")
    assert list(finished) == ["a.parquet"] and bulk.contents(tmp_path / "out") == fresh | finished
    assert "another release: a.parquet" in succeeds(*arguments, tmp_path / "out").stderr
    succeeds(*arguments, tmp_path / "out", "--overwrite")
    assert bulk.contents(tmp_path / "out") == fresh

    assert "start afresh" in succeeds(*arguments, tmp_path / "all.parquet").stderr
    succeeds(*arguments, tmp_path / "fresh.parquet")
    assert (tmp_path / "all.parquet").read_bytes() == (tmp_path / "fresh.parquet").read_bytes()
