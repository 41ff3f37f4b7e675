import errno
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import conllu
import pytest
from support import toy
from support.commands import error_of, succeeds

from spacy_fastdep.errors import UserError
from spacy_fastdep.files.locations import Location
from spacy_fastdep.recipes import labelling, passages, pipeline_teacher
from spacy_fastdep.recipes.labelling import Labelling, labelling_recipe

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(labelling, "PASSAGES_A_CHUNK", 10)


@pytest.fixture
def texts():
    return list(dict.fromkeys(sentence.text().strip() for sentence in toy.sentences(80)))


def label(nlp, path, texts, stop_after=None, max_words=10**6, teacher="toy", overwrite=False):
    """Returns how many chunks this run labelled."""
    job, chunks = Labelling(path), []

    def on_chunk(n_words):
        chunks.append(n_words)
        if len(chunks) == stop_after:
            raise KeyboardInterrupt

    with job.claimed():
        recipe = labelling_recipe(teacher, f"the files of {teacher}", int8=False)
        progress = job.resume(recipe, texts, max_words, overwrite)
        job.run(partial(pipeline_teacher.label, nlp), texts, progress, max_words, on_chunk)
    return len(chunks)


def test_an_interrupted_run_does_only_what_is_missing(toy_nlp, texts, tmp_path):
    whole, broken = tmp_path / "whole.conllu", tmp_path / "broken.conllu"
    n_chunks = label(toy_nlp, whole, texts)
    with pytest.raises(KeyboardInterrupt):
        label(toy_nlp, broken, texts, stop_after=3)
    assert not broken.exists()
    max(tmp_path.glob(".broken*/parts/*/*0")).write_text("1\thalf a ro")
    assert label(toy_nlp, broken, texts) == n_chunks - 2
    assert broken.read_bytes() == whole.read_bytes()
    assert [one.metadata["text"] for one in conllu.parse(whole.read_text())] == texts
    assert label(toy_nlp, broken, texts) == 0


def test_a_greater_limit_adds_to_the_file(toy_nlp, texts, tmp_path):
    label(toy_nlp, tmp_path / "whole.conllu", texts)
    assert label(toy_nlp, tmp_path / "grown.conllu", texts, max_words=1) == 1
    label(toy_nlp, tmp_path / "grown.conllu", texts)
    assert (tmp_path / "grown.conllu").read_bytes() == (tmp_path / "whole.conllu").read_bytes()


@pytest.mark.parametrize("change", ["teacher", "text", "file", "state"])
def test_other_work_is_neither_mixed_in_nor_lost(toy_nlp, texts, tmp_path, change):
    path = tmp_path / "silver.conllu"
    label(toy_nlp, path, texts, max_words=1)
    options = {"teacher": "other"} if change == "teacher" else {}
    texts = texts[::-1] if change == "text" else texts
    if change == "file":
        path.write_text(path.read_text() + "# a note\n")
    if change == "state":
        next(tmp_path.glob(".silver*/done/*")).write_text("[")
    before = path.read_bytes()
    with pytest.raises(UserError, match="--overwrite"):
        label(toy_nlp, path, texts, **options)
    assert path.read_bytes() == before
    with pytest.warns(UserWarning, match="now silver.1.conllu"):
        label(toy_nlp, path, texts, overwrite=True, **options)
    assert (tmp_path / "silver.1.conllu").read_bytes() == before
    assert len(conllu.parse(path.read_text())) == len(texts)


@pytest.fixture
def released(tmp_path, monkeypatch):
    """A job that the first release was killed in, and the command that it was given."""
    monkeypatch.undo()
    shutil.copytree(DATA / "labelling-format-1", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return ["distill", "--text", "text.txt", "--max-steps", 1, "-o", "student", "--teacher"]


def edit_released_state(**changes):
    state = Path("student.silver.conllu.json")
    state.write_text(json.dumps(json.loads(state.read_text()) | changes))


def test_a_released_job_is_taken_up_and_a_newer_one_is_not(released):
    done = Path("student.silver.conllu.part").read_bytes()
    Path("student.silver.conllu.part").write_bytes(done + b"1\thalf a ro")
    edit_released_state(format_version=4)
    assert "upgrade" in error_of(*released, DATA / "format-1" / "tables", "--overwrite")
    edit_released_state(format_version=1)
    assert "another teacher" in error_of(*released, DATA / "format-1" / "bilstm")
    said = succeeds(*released, DATA / "format-1" / "tables").stderr
    assert "1,200 words from an earlier run" in said
    assert [path.name for path in Path().glob("student.silver*")] == ["student.silver.conllu"]
    labelled = Path("student.silver.conllu").read_bytes()
    assert labelled.startswith(done)
    texts = re.findall("# text = (.*)", labelled.decode())
    assert sorted(" ".join(texts).split()) == sorted(Path("text.txt").read_text().split())


def test_a_job_of_format_2_is_taken_up(tmp_path, monkeypatch):
    shutil.copytree(DATA / "labelling-format-2", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    done = b"".join(part.read_bytes() for part in sorted(Path().glob(".student*/parts/*/*0")))
    options = "--text", "text.txt", "--max-steps", 1, "--teacher", DATA / "format-1" / "tables"
    assert "60 words from an earlier run" in succeeds("distill", *options, "-o", "student").stderr
    labelled = Path("student.silver.conllu").read_bytes()
    texts = re.findall("# text = (.*)", labelled.decode())
    assert done and labelled.startswith(done)
    assert sorted(" ".join(texts).split()) == sorted(Path("text.txt").read_text().split())


@pytest.mark.parametrize("n_moves", range(5))
def test_a_failed_write_names_the_file(n_moves, toy_nlp, texts, tmp_path, monkeypatch):
    moves, move = iter(range(n_moves)), Location.move_to

    def failing(self, target):
        if next(moves, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        move(self, target)

    monkeypatch.setattr(Location, "move_to", failing)
    with pytest.raises(UserError, match="cannot write .*silver.conllu: No space left"):
        label(toy_nlp, tmp_path / "silver.conllu", texts, max_words=1)


@pytest.mark.parametrize("is_finished", [False, True])
def test_a_job_outlives_an_upgrade_of_its_bundled_teacher(released, is_finished, toy_nlp):
    job = json.loads((DATA / "job-format-1-parquet/out/.fastdep-job/job.json").read_text())
    edit_released_state(teacher=job["recipe"]["model_fingerprint"])
    path, draft = Path("student.silver.conllu"), Path("student.silver.conllu.part")
    done, texts = draft.read_bytes(), passages.sample([Path("text.txt")], 10**6, set())
    if is_finished:
        draft.rename(path)
    limit = 1200 if is_finished else 10**6
    with pytest.raises(UserError, match="another teacher"):
        label(toy_nlp, path, texts, max_words=limit, teacher="en_ewt_accurate")
    with pytest.warns(UserWarning, match="an earlier release's en_ewt_fast"):
        n_chunks = label(toy_nlp, path, texts, max_words=limit, teacher="en_ewt_fast")
    assert n_chunks == (0 if is_finished else 2)
    assert (path if is_finished else Path("student.silver.1.conllu")).read_bytes() == done


def test_two_jobs_cannot_share_a_file(tmp_path):
    job = Labelling(tmp_path / "silver.conllu")
    with job.claimed(), pytest.raises(UserError, match="another job"), job.claimed():
        pass


@pytest.mark.slow
def test_the_command_resumes_after_a_kill(tmp_path, monkeypatch):
    monkeypatch.undo()
    text = tmp_path / "text.txt"
    text.write_text("".join(f"{n} {one.text()}\n" for n, one in enumerate(toy.sentences(2400))))
    options = ["distill", "--teacher", "en_ewt_fast", "--text", text, "--max-steps", 1, "-o"]
    command = [sys.executable, "-m", "spacy_fastdep", *map(str, options), tmp_path / "killed"]
    job = Labelling(tmp_path / "killed.silver.conllu")
    with subprocess.Popen(command) as process:
        while not job.bytes_done():
            assert process.poll() is None
            time.sleep(0.002)
        os.kill(process.pid, signal.SIGKILL)
    assert not job.path.exists()
    assert "from an earlier run" in succeeds(*options, tmp_path / "killed").stderr
    succeeds(*options, tmp_path / "whole")
    assert job.path.read_bytes() == (tmp_path / "whole.silver.conllu").read_bytes()


def sample(tmp_path, text, size=10**6, known=frozenset()):
    (tmp_path / "text.txt").write_text(text)
    return passages.sample([tmp_path / "text.txt"], size, known)


def test_paragraphs_are_lines_unless_blank_lines_part_them(tmp_path):
    assert sorted(sample(tmp_path, "\na b\nc\td\nc d\n\n")) == ["a b", "c d"]
    assert sorted(sample(tmp_path, "a b\nc\n \nd\n")) == ["a b c", "d"]


def test_long_paragraphs_are_cut_without_loss(tmp_path):
    prose = " ".join(f"Mr. Otter ate {n} small fish." for n in range(200))
    found = sample(tmp_path, prose)
    assert all(text.startswith("Mr.") and len(text) <= passages.WANTED_SIZE for text in found)
    assert sum(text.count("fish.") for text in found) == 200
    unspaced = "".join(map(str, range(4000)))
    assert sum(map(len, sample(tmp_path, unspaced))) == len(unspaced)


def test_a_sample_is_the_start_of_a_larger_one_and_skips_what_is_known(tmp_path, texts):
    whole = sample(tmp_path, "\n".join(texts))
    part = sample(tmp_path, "\n".join(reversed(texts)), size=500)
    assert 0 < len(part) < len(whole) and part == whole[: len(part)]
    assert whole[0] not in sample(tmp_path, "\n".join(texts), known={passages.opening(whole[0])})


def test_bad_text_is_named(tmp_path):
    (tmp_path / "old.txt").write_bytes(b"fine\ncaf\xe9\n")
    options = ["distill", "--teacher", "en_ewt_fast", "-o", tmp_path / "out", "--text"]
    assert "old.txt, line 2" in error_of(*options, tmp_path / "old.txt")
    assert "--silver" in error_of(*options, toy.write(tmp_path / "trees.txt"))
