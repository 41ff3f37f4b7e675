import pytest

from benchmarks.accuracy import conversion
from spacy_fastdep.errors import FileError
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.treebanks.constituency.convert import SCHEMES, Omissions, convert_file


@pytest.mark.parametrize(("scheme", "uas", "las"), [("ud", 88, 84), ("clear", 95, 92)])
def test_agreement_on_held_out_documents(real_data, scheme, uas, las):
    documents = conversion.documents(real_data, scheme, held_out=True)
    agreement = conversion.measure_agreement(documents, scheme)
    assert agreement.matched_share > 98
    assert agreement.uas >= uas and agreement.las >= las


@pytest.mark.slow
@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_masc_file_converts(real_data, validate, scheme):
    paths = sorted((real_data / "trees" / "masc" / "mrg").iterdir())
    documents = [list(convert_file(path, scheme, Faults(), Omissions())) for path in paths]
    assert len(documents) == 44 and all(documents)
    sentences = [sentence for document in documents for sentence in document]
    assert all(sentence.heads.count(0) == 1 for sentence in sentences)
    if scheme == "ud":
        validate(sentences)


def test_the_malformed_masc_file_loses_one_tree(real_data):
    path = real_data / "trees" / "masc" / "malformed" / "ch5.mrg"
    with pytest.raises(FileError, match="line 297: unbalanced"):
        list(convert_file(path, "ud", Faults(), Omissions()))
    faults = Faults(skip=True)
    sentences = list(convert_file(path, "ud", faults, Omissions()))
    assert faults.n_skipped == 1 and sentences[-1].line > 297
