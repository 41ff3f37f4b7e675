"""The recipe for the bundled models' segmenters."""

import lzma
import shutil
from random import Random

import pytest
from support import toy

from spacy_fastdep import Parser, pretrained
from spacy_fastdep.errors import UserError
from spacy_fastdep.storage import model_files
from workflow.sentences import bundling, corpus
from workflow.sentences.rules import DOUBT, START, marked

ENGLISH = [name for name, lang in pretrained.LANGUAGES.items() if lang == "en"]
PROSE = (
    "On Monday, Ines sailed to the island. She met the keeper who lived there, and Tom waved to "
    "them. Who lit the lamp? Nobody knew."
)


@pytest.mark.parametrize(
    ("expected", "is_edited"),
    [
        ("|See Fig. 3 and Dr. Ray. |It is clear.", True),
        ('|"Why?" Ann asked. |"Why not?" |He left.', True),
        ("|We met at Acme Inc. ~Tom was late.", True),
        ("|2. Boil it. |One rule: Never stir.", True),
        ("|it was late. ~we left", True),
        ("|it was late. |we left ~Then I slept", False),
    ],
)
def test_rules_mark_only_the_starts_that_they_are_sure_of(expected, is_edited):
    text = expected.replace("|", "").replace("~", "")
    assert marked(text, is_edited) == expected.replace("|", START).replace("~", DOUBT)


@pytest.fixture
def data(tmp_path):
    toy.write(tmp_path / bundling.EWT)
    for number in range(3):
        toy.write(tmp_path / bundling.GUM / f"{number}.conllu", seed=number)
    for name in corpus.EDITED | corpus.INFORMAL:
        (path := tmp_path / f"{name}.txt.xz").parent.mkdir(exist_ok=True)
        lines = [PROSE, *(sentence.text() for sentence in toy.sentences(4, seed=1))]
        path.write_bytes(lzma.compress("\n".join(lines).encode(), preset=0))
    return tmp_path


def test_text_from_a_held_out_document_is_left_out(data):
    def count(held_out):
        return sum(map(len, corpus.plain_paragraphs(data, held_out, Random(0))))

    longest = max(toy.sentences(4, seed=1), key=lambda sentence: len(sentence.words))
    assert count([]) - count([longest]) == len(corpus.EDITED | corpus.INFORMAL)


def test_only_the_segmenters_change(data, monkeypatch):
    shutil.copytree(pretrained.folder("en_ewt_fast").parent, data / "models")
    monkeypatch.setattr(pretrained, "folder", lambda name: data / "models" / name)
    before = {name: model_files.read_folder(pretrained.folder(name)) for name in ENGLISH}
    bundling.retrain_bundled(data, max_steps=40)
    for name, old in before.items():
        new = model_files.read_folder(pretrained.folder(name))
        changed = {key for key, array in old.arrays.items() if (array != new.arrays[key]).any()}
        own = {"segmenter", "window"} if name == "en_ewt_accurate" else {"segmenter"}
        assert {key.partition(".")[0] for key in changed} == own
        assert new.parts.keys() == old.parts.keys()
        assert Parser.load(name).parse([PROSE]).to_conllu().count("# text") == 4


def test_missing_data_is_named(data):
    (data / "text" / "gap.txt.xz").unlink()
    with pytest.raises(UserError, match="has no text/gap.txt.xz"):
        bundling.retrain_bundled(data, max_steps=1)
