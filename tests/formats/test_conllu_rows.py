"""The native reader and writer, against the `conllu` library and the reader that reports faults."""

import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.commands import error_of, succeeds

from spacy_fastdep.errors import FileError
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import parse_conllu, read_conllu
from spacy_fastdep.formats.conllu.rows import read_rows
from spacy_fastdep.pipeline.loading import load_pipeline
from spacy_fastdep.pipeline.sentences import parse_sentences

GOOD = (
    "# a = b\n1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_\n1\ta\t_\tX\t_\t_\t2\tdep\t_\t_\n"
    "2\tb é\t_\t_\t_\t_\t0\troot\t_\t_\n2.1\tc\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "3\td\t_\t_\t_\t_\t1\tdep\t_\tx=y\n\n1\te\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
)
edits = st.tuples(
    st.integers(0, len(GOOD)), st.integers(0, 2), st.text("\t\n 01239_-.#\u00a0", max_size=2)
)


def forms(data, rows):
    return [data[start:end].decode() for start, end in rows.spans]


@settings(max_examples=1500)
@given(st.lists(edits, max_size=2))
def test_what_is_read_natively_the_careful_reader_passes_unchanged(changes):
    text = GOOD
    for at, size, new in changes:
        text = text[:at] + new + text[at + size :]
    rows = read_rows(text.encode())
    assert rows is not None or changes
    said = []
    sentences = list(parse_conllu(text.split("\n"), "", Faults(True, said.append), one_root=False))
    mended = "".join(sentence.to_conllu() for sentence in sentences)
    assert rows is None or (mended == text and not said)
    found = forms(mended.encode(), read_rows(mended.encode(), is_mended=True))
    assert found == [row[1] for sentence in sentences for row in sentence.words]


@pytest.mark.slow
def test_a_treebank_against_the_library(ewt):
    data = ewt("dev").read_bytes()
    given = conllu.parse(data.decode())
    words = [word for sentence in given for word in sentence if isinstance(word["id"], int)]
    assert forms(data, read_rows(data)) == [word["form"] for word in words]

    output = succeeds("parse", ewt("dev"), "--shard-size", 16).stdout
    through_docs = parse_sentences(load_pipeline("en_ewt_fast"), read_conllu(ewt("dev"), Faults()))
    assert output == "".join(sentence.to_conllu() for sentence in through_docs)
    assert [one.metadata for one in conllu.parse(output)] == [one.metadata for one in given]


@pytest.mark.slow
def test_every_awkward_file_fares_as_under_the_careful_reader(edge_cases, real_data):
    nlp = load_pipeline("en_ewt_fast")
    paths = [*edge_cases.glob("c*.conllu"), *(real_data / "conllu-format-cases").rglob("*.conllu")]
    for path in paths:
        try:
            parsed = parse_sentences(nlp, read_conllu(path, Faults(), one_root=False))
            expected = "".join(sentence.to_conllu() for sentence in parsed)
        except FileError as error:
            assert f"{path}, line {error.line}: " in error_of("parse", path, "--lang", "en")
        else:
            found = succeeds("parse", path, "--lang", "en").stdout_bytes.decode()
            assert found == expected, path
