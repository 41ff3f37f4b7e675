"""The compact form in which models are bundled."""

import numpy
import pytest

from spacy_fastdep import Parser, pretrained
from spacy_fastdep.errors import UserError
from spacy_fastdep.runtime.annotator import CoreAnnotator
from spacy_fastdep.runtime.core import ParserCore
from spacy_fastdep.storage import model_files, trimming
from spacy_fastdep.storage.parts import PRUNING
from spacy_fastdep.training.pruning import needed_rows

TEXT = "The sleepy herons waded through Ullapool's brackish lagoons, and zorbled unhurriedly."


def parsed(saved):
    core = ParserCore(saved)
    return Parser(CoreAnnotator(core, core.tokenizer, 1)).parse([TEXT]).to_conllu()


@pytest.mark.parametrize("name", pretrained.EWT)
def test_rows_that_are_left_out_change_no_parse_and_come_back_as_their_classes(name):
    saved = model_files.read_folder(pretrained.folder(name))
    arrays = trimming.trimmed(saved.arrays, needed_rows(saved))
    blank = numpy.flatnonzero(~arrays["window.words.E"].any(axis=1))
    assert len(blank) > 10_000 and parsed(saved._replace(arrays=arrays)) == parsed(saved)

    restored = model_files.decode(model_files.encode(saved._replace(arrays=arrays)))
    meta, pruning = saved.parts[PRUNING]
    classes = pruning["words.window.E"][pruning["words"][blank] - meta["own_words"]]
    found = restored.arrays["window.words.E"][blank]
    assert numpy.array_equal(found, classes[:, : found.shape[1]])


def test_a_compressed_model_is_the_same_and_its_damage_is_named(toy_nlp):
    saved = toy_nlp.get_pipe("fast_dep").trainable.to_saved()
    plain, files = model_files.encode(saved), model_files.encode(saved, compress=True)
    assert sum(map(len, files.values())) < sum(map(len, plain.values()))
    assert model_files.encode(model_files.decode(files)) == plain
    with pytest.raises(UserError, match=r"network\.npz: it is cut short"):
        model_files.decode(files | {"network.npz": files["network.npz"][:-200]})
