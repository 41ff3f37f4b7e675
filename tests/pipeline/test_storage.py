import io
import json
import shutil
from pathlib import Path

import numpy
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from support import toy
from support.trees import annotations, assert_sound

from spacy_fastdep import pretrained
from spacy_fastdep.errors import UserError

TEXT = "the grey otter sees the newt near the pond . the heron likes the frog ."
FORMAT_1 = Path(__file__).parents[1] / "data" / "format-1"


@pytest.mark.parametrize("name", ["tables", "bilstm"])
def test_format_1_opens_and_parses_as_it_did(name):
    nlp = spacy.load(FORMAT_1 / name)
    for text, expected in json.loads((FORMAT_1 / f"{name}.json").read_text()).items():
        assert annotations(nlp(text)) == list(map(tuple, expected))


def test_reloaded_from_disk_and_from_bytes(toy_nlp, tmp_path):
    toy_nlp.to_disk(tmp_path)
    from_bytes = toy.untrained().from_bytes(toy_nlp.to_bytes())
    for nlp in (spacy.load(tmp_path), from_bytes):
        assert annotations(nlp(TEXT)) == annotations(toy_nlp(TEXT))
        assert nlp.get_pipe("fast_dep").to_bytes() == toy_nlp.get_pipe("fast_dep").to_bytes()


def test_a_saved_pipeline_never_reads_the_bundled_files(english, tmp_path, monkeypatch):
    english.to_disk(tmp_path)
    monkeypatch.setattr(pretrained, "folder", lambda name: pytest.fail("read the bundled files"))
    monkeypatch.setattr(pretrained, "LANGUAGES", {})
    from_bytes = spacy.util.load_model_from_config(english.config).from_bytes(english.to_bytes())
    for nlp in (spacy.load(tmp_path), from_bytes):
        assert annotations(nlp(TEXT)) == annotations(english(TEXT))


def test_a_config_alone_gives_the_bundled_weights(english):
    nlp = spacy.util.load_model_from_config(english.config)
    assert annotations(nlp(TEXT)) == annotations(english(TEXT))


def test_the_saved_architecture_outranks_the_configured_one(toy_nlp, toy_bytes, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("fast_dep").from_bytes(toy_bytes)
    nlp.to_disk(tmp_path)
    assert annotations(spacy.load(tmp_path)(TEXT)) == annotations(toy_nlp(TEXT))


def test_an_untrained_pipeline_can_be_saved_and_then_trained(tmp_path):
    toy.untrained().to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    nlp.initialize(lambda: toy.examples(nlp))
    assert_sound(nlp(TEXT))


@pytest.fixture
def saved(tmp_path):
    return shutil.copytree(FORMAT_1 / "tables", tmp_path / "pipeline") / "fast_dep"


def assert_refused(folder, file, cause):
    with pytest.raises(UserError, match=cause) as error:
        spacy.load(folder.parent)
    assert str(folder / file) in str(error.value)


@pytest.mark.parametrize("file", ["model.json", "weights.npz"])
@pytest.mark.parametrize("share", [0, 0.5, 0.999, None])
def test_a_truncated_or_missing_file(saved, file, share):
    data = (saved / file).read_bytes()
    (saved / file).unlink()
    if share is not None:
        (saved / file).write_bytes(data[: int(share * len(data))])
    assert_refused(saved, file, "No such file" if share is None else "cut short")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda array: array[:-1], "has the shape"),
        (lambda array: array * numpy.nan, "NaN"),
        (lambda array: array + numpy.inf, "infinite"),
        (lambda array: array.astype("int32"), "not an array of float32"),
        (lambda array: array.astype(object), "corrupt"),
        (None, "is missing"),
    ],
)
def test_damaged_weights(saved, damage, cause):
    arrays = dict(numpy.load(io.BytesIO((saved / "weights.npz").read_bytes())))
    array = arrays.pop("parser.words.E")
    arrays |= {"parser.words.E": damage(array)} if damage else {}
    numpy.savez(saved / "weights.npz", **arrays)
    assert_refused(saved, "weights.npz", cause)


@pytest.mark.parametrize(
    ("damage", "file", "cause"),
    [
        (lambda d: d.update(format_version=4), "model.json", "version 4.*upgrade"),
        (lambda d: d.pop("format_version"), "model.json", "no format version"),
        (lambda d: d.update(architecture="os.system"), "model.json", "unknown to this release"),
        (lambda d: d["settings"]["window"].update(size=99), "model.json", "window.size"),
        (lambda d: d.update(settings=[]), "model.json", "cannot load"),
        (lambda d: d.update(vector_width=-1), "model.json", "whole numbers"),
        (lambda d: d["inventory"]["tags"].append(["NOPE", ""]), "model.json", "NOPE"),
        # Each would give an index past the end of a table.
        (lambda d: d["inventory"]["affixes"].append(">zz"), "weights.npz", "has the shape"),
        (lambda d: d["inventory"]["labels"].pop(), "weights.npz", "has the shape"),
    ],
)
def test_a_damaged_description(saved, damage, file, cause):
    description = json.loads((saved / "model.json").read_text())
    damage(description)
    (saved / "model.json").write_text(json.dumps(description))
    assert_refused(saved, file, cause)


@given(position=st.integers(0, 3000) | st.integers(0, 10**6), change=st.integers(1, 255))
def test_a_changed_byte_is_refused_or_harmless(toy_nlp, toy_bytes, position, change):
    data, nlp = bytearray(toy_bytes), toy_nlp
    data[position % len(data)] ^= change
    try:
        nlp.get_pipe("fast_dep").from_bytes(bytes(data))
    except UserError as error:
        assert "cannot load" in str(error) or "format version" in str(error)
    else:
        assert_sound(nlp(TEXT))


def test_a_failed_load_keeps_the_weights(toy_nlp, toy_bytes):
    before = annotations(toy_nlp(TEXT))
    with pytest.raises(UserError):
        toy_nlp.get_pipe("fast_dep").from_bytes(toy_bytes[:-9])
    assert annotations(toy_nlp(TEXT)) == before
