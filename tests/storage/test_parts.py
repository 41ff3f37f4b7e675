import json
from pathlib import Path

import numpy
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from support.trees import annotations

from spacy_fastdep.errors import UserError
from spacy_fastdep.storage import compaction, model_files
from spacy_fastdep.storage.parts import ModelPart

FORMAT_1 = Path(__file__).parents[1] / "data" / "format-1"
FINITE = st.floats(width=32, allow_nan=False, allow_infinity=False)
NOTES = ModelPart({"language": "en"}, {"keys": numpy.arange(5, dtype="uint32")})


@given(arrays("float32", array_shapes(min_side=0), elements=FINITE | st.integers(-200, 200)))
def test_saving_never_changes_a_weight(array):
    restored = compaction.Unpacked(compaction.packed({"x.E": array}))
    assert list(restored) == ["x.E"] and restored["x.E"].dtype == "float32"
    assert numpy.array_equal(restored["x.E"], array)


@pytest.mark.parametrize("kind", ["uint32", "uint64"])
def test_sorted_keys_are_saved_as_gaps_and_come_back_the_same(kind):
    top = numpy.iinfo(kind).max
    keys = numpy.random.default_rng(0).integers(0, top, 5000, kind)
    keys[:3] = top, 0, 0
    given = {"sorted": numpy.sort(keys), "unsorted": keys}
    packed = compaction.packed(given)
    assert packed.keys() == {"sorted:gaps", "unsorted"} and not packed["sorted:gaps"][-1].any()
    for name, restored in compaction.Unpacked(packed).items():
        assert restored.dtype == kind and numpy.array_equal(restored, given[name])
    with pytest.raises(ValueError, match="4 or 8 rows"):
        compaction.Unpacked({"sorted:gaps": packed["sorted:gaps"][1:]})


def test_rounded_weights_are_close_and_are_saved_small():
    normal = numpy.random.default_rng(0).standard_normal
    scales = numpy.logspace(-6, 3, 2000, dtype="float32")[:, None]
    weights = {"x.E": normal((2000, 32), "float32") * scales, "x.W": normal((40, 9), "float32")}
    rounded = compaction.rounded(weights)
    for name, array in weights.items():
        assert (abs(rounded[name] - array) <= abs(array).max(axis=1, keepdims=True) / 127).all()
    packed = compaction.packed(rounded)
    assert (packed["x.E"].dtype, packed["x.W"].dtype) == ("int8", "float16")


@pytest.mark.parametrize("name", ["tables", "bilstm"])
def test_format_1_saved_over_itself_in_todays_format_parses_as_it_did(name, tmp_path):
    nlp = spacy.load(FORMAT_1 / name)
    (tmp_path / "fast_dep").mkdir()
    (tmp_path / "fast_dep" / "weights.npz").write_bytes(b"outdated")
    nlp.to_disk(tmp_path)
    files = sorted(file.name for file in (tmp_path / "fast_dep").iterdir())
    assert files == ["model.json", "network.json", "network.npz"]
    again = spacy.load(tmp_path)
    for text, expected in json.loads((FORMAT_1 / f"{name}.json").read_text()).items():
        assert annotations(again(text)) == list(map(tuple, expected))


@pytest.fixture
def folder(tmp_path):
    saved = model_files.read_folder(FORMAT_1 / "tables" / "fast_dep")
    model_files.write_folder(saved._replace(parts={"notes": NOTES}), tmp_path)
    return tmp_path


def test_the_component_keeps_a_part_that_it_does_not_read(folder):
    component = spacy.blank("en").add_pipe("fast_dep").from_disk(folder)
    component.add_label("new")
    component.from_bytes(component.to_bytes()).to_disk(folder / "again")
    meta, kept = model_files.read_folder(folder / "again").parts["notes"]
    assert meta == NOTES.meta and kept["keys"].dtype == "uint32"
    assert kept["keys"].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("file", ["network.json", "network.npz", "notes.json", "notes.npz"])
@pytest.mark.parametrize("is_missing", [False, True])
def test_a_truncated_or_missing_part_is_named(folder, file, is_missing):
    (folder / file).write_bytes((folder / file).read_bytes()[:-3])
    if is_missing:
        (folder / file).unlink()
    with pytest.raises(UserError, match=f"{file}: (No such file|it is cut short)"):
        model_files.read_folder(folder)


@pytest.mark.parametrize("parts", [None, [], "network", ["network", "../other"], ["network", 3]])
def test_a_damaged_list_of_parts(folder, parts):
    (folder / "model.json").write_text(json.dumps({"format_version": 2, "parts": parts}))
    with pytest.raises(UserError, match="model.json: .* part"):
        model_files.read_folder(folder)


@pytest.mark.parametrize(
    ("exponents", "cause"), [([[0]], "does not fit its exponents"), ([[127], [0]], "infinite")]
)
def test_damaged_exponents(folder, exponents, cause):
    table = {"x.E": numpy.full((2, 3), 9, "int8"), "x.E:exponents": numpy.int8(exponents)}
    numpy.savez(folder / "network.npz", **table)
    with pytest.raises(UserError, match=f"network.npz: x.E .*{cause}"):
        model_files.read_folder(folder)
