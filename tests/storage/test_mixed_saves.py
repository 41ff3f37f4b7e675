"""A save over an older model that is cut short leaves nothing that loads as a mixture."""

import shutil
from pathlib import Path

import pytest
import spacy

import spacy_fastdep
from spacy_fastdep import Parser, pretrained
from spacy_fastdep.storage import model_files

DATA = Path(__file__).parents[1] / "data"
MIXED = "was not saved together with"


@pytest.mark.parametrize("old_format", [2, 3])
def test_any_one_file_of_another_save_is_refused(old_format, tmp_path):
    old, new = DATA / "format-2" / "scan" / "fast_dep", tmp_path / "new"
    saved = model_files.read_folder(old)
    if old_format == 3:
        model_files.write_folder(saved, old := tmp_path / "old")
    # As after fine-tuning, all the shapes still fit.
    model_files.write_folder(
        saved._replace(arrays={k: 2 * v for k, v in saved.arrays.items()}), new
    )
    for most, rest in (old, new), (new, old):
        for file in rest.iterdir():
            mixed = shutil.copytree(most, tmp_path / "mixed", dirs_exist_ok=True)
            model_files.read_folder(mixed)
            shutil.copy(file, mixed)
            with pytest.raises(ValueError, match=f"mixed.*{MIXED}"):
                model_files.read_folder(mixed)


@pytest.fixture(scope="module")
def french(tmp_path_factory):
    spacy_fastdep.load("fr").to_disk(folder := tmp_path_factory.mktemp("french"))
    return folder


@pytest.mark.parametrize("is_tokenizer_new", [False, True])
def test_the_tokenizer_of_another_save_is_refused(french, is_tokenizer_new, tmp_path):
    old = DATA / "format-2" / "tables"
    most, rest = (old, french) if is_tokenizer_new else (french, old)
    shutil.copytree(most, tmp_path, dirs_exist_ok=True)
    shutil.copy(rest / "tokenizer", tmp_path)
    for load in (spacy.load, Parser.load):
        with pytest.raises(ValueError, match=f"tokenizer: .*{MIXED}"):
            load(tmp_path)


def test_a_tokenizer_with_new_special_cases_can_be_saved_alone(french, tmp_path):
    for number, source in enumerate([french, DATA / "format-2" / "tables"]):
        nlp = spacy.load(folder := shutil.copytree(source, tmp_path / str(number)))
        nlp.tokenizer.add_special_case("ab", [{"ORTH": "a"}, {"ORTH": "b"}])
        nlp.tokenizer.to_disk(folder / "tokenizer")
        assert len(spacy.load(folder)("ab")) == 2


def test_a_pipeline_may_be_saved_with_any_tokenizer(tmp_path):
    nlp = spacy_fastdep.load("fr")
    nlp.get_pipe("fast_dep").from_disk(pretrained.folder("pt_bosque_fast"))
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path)("Oui du").to_json() == nlp("Oui du").to_json()
