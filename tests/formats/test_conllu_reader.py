import bz2
import contextlib
import gzip
import lzma

import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.vocab import Vocab

from spacy_fastdep.errors import FileError, UserError
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.formats.conllu.sentence import FORM
from spacy_fastdep.pipeline.docs.conllu import gold_docs


@pytest.fixture(scope="session")
def case(edge_cases):
    return lambda prefix: next(edge_cases.glob(f"{prefix}_*"))


def read(path, skip=False, report=lambda message: None):
    return list(read_conllu(path, Faults(skip, report)))


def written(sentences):
    return "".join(sentence.to_conllu() for sentence in sentences).encode()


def rows(sentences):
    return [sentence.rows for sentence in sentences]


@pytest.mark.parametrize("prefix", ["c01", "c02", "c03", "c04", "c05", "c06", "c19"])
def test_untidy_files_read_as_the_clean_one(case, prefix):
    assert rows(read(case(prefix))) == rows(read(case("c00")))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.conllu", lambda text: text.encode("utf-16")),
        ("a.conllu", lambda text: ("\ufeff" + text).replace("\n", "\r\n").encode("utf-16-be")),
        ("a.conllu", lambda text: text.replace("\n", "  \n").encode()),
        ("a.conllu", lambda text: text.replace("\n", "\r").encode()),
        ("A.CONLLU", str.encode),
        ("a.conllu.gz", lambda text: gzip.compress(text.encode("utf-8-sig"))),
        ("a.conllu.BZ2", lambda text: bz2.compress(text.encode())),
        ("a.conllu.xz", lambda text: lzma.compress(text.encode("utf-16"))),
    ],
)
def test_files_as_people_save_them(case, tmp_path, name, save):
    clean = case("c00").read_bytes()
    (tmp_path / name).write_bytes(save(clean.decode()))
    assert written(read(tmp_path / name)) == clean


def test_a_missing_separator_warns(case):
    messages = []
    read(case("c06"), report=messages.append)
    assert messages == [f"warning: {case('c06')}, line 5: no blank line comes before this sentence"]


@pytest.mark.parametrize(
    ("prefix", "lengths"),
    [
        *{"c00": [2, 2], "c07": [4], "c08": [6], "c09": [3], "c10": [3], "c11": [3]}.items(),
        *{"c12": [3], "c13": [3], "c17": [6], "c20": [2], "c21": [2], "c22": [2, 2]}.items(),
        *{"c23": [], "c24": [4], "c25": [2]}.items(),
    ],
)
def test_awkward_files_are_written_back_unchanged(case, prefix, lengths):
    sentences = read(case(prefix))
    assert [len(sentence.words) for sentence in sentences] == lengths
    assert written(sentences) == case(prefix).read_bytes()


@pytest.mark.parametrize(
    ("prefix", "heads", "deps"),
    [
        ("c10", [2, 3, 0], None),
        ("c12", [None] * 3, [""] * 3),
        ("c13", [2, 0, None], ["nsubj", "ROOT", ""]),
        ("c17", [2, 3, 0, 3, 6, 2], None),
        ("c20", [2, 0], ["SBJ", "ROOT"]),
    ],
)
def test_heads(case, prefix, heads, deps):
    (sentence,) = read(case(prefix))
    assert sentence.heads == heads
    (doc,) = gold_docs(Vocab(), [sentence], 10)
    assert deps in (None, [token.dep_ for token in doc])


def test_multiword_tokens_keep_the_text_and_the_words(case):
    for prefix, text, words in [
        ("c07", "Vamos al lago", "Vamos a el lago"),
        ("c24", "Otters don't.", "Otters don't."),
    ]:
        (sentence,) = read(case(prefix))
        assert sentence.text().strip() == text
        assert next(gold_docs(Vocab(), [sentence], 1)).text.strip() == words


@pytest.mark.parametrize(
    ("prefix", "line", "cause", "kept"),
    [
        ("c14", None, "a second root", []),
        ("c15", 8, "cycle", ["# sent_id = a"]),
        ("c16", 3, "out of range", ["# sent_id = b"]),
        ("c18", 8, "expected 10 columns, found 9", ["# sent_id = a"]),
    ],
)
def test_damage_is_reported_or_skipped(case, prefix, line, cause, kept):
    with pytest.raises(FileError, match=cause) as error:
        read(case(prefix))
    assert error.value.source == str(case(prefix))
    assert error.value.line == line or line is None
    messages = []
    assert [s.comments[0] for s in read(case(prefix), True, messages.append)] == kept
    assert messages == [f"skipped: {error.value}"]


def test_a_broken_encoding_costs_one_sentence(case, tmp_path):
    path = tmp_path / "latin1.conllu"
    path.write_bytes(case("c00").read_bytes().replace(b"\tHerons", b"\tH\xe9rons"))
    with pytest.raises(FileError, match="line 8: character 4 is not UTF-8"):
        read(path)
    assert len(read(path, skip=True)) == 1


def test_a_truncated_archive(case, tmp_path):
    (tmp_path / "a.conllu.gz").write_bytes(gzip.compress(case("c00").read_bytes())[:-12])
    with pytest.raises(FileError, match="cut short"):
        read(tmp_path / "a.conllu.gz", skip=True)


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("x.conll", "{}\t{}\t_\tN\tNN\t_\t{}\tdep\t_\t_"),
        ("x.conll", "{}\t{}\t_\tN\tNN\t_\t{}\tdep"),
        ("x.ddr", "{}\t{}\tlemma\tNN\t_\t{}\tdep\t_"),
        ("x.tsv", "{}\t{}\tlemma\tNN\tsem=TMP\t{}\tdep\t2:nsbj\tO"),
    ],
)
def test_conll_x_and_ddr(tmp_path, name, row):
    (tmp_path / name).write_text(f"{row.format(1, 'Otters', 2)}\n{row.format(2, 'swim', 0)}\n")
    (doc,) = gold_docs(Vocab(), read(tmp_path / name), 1)
    assert [(t.text, t.tag_, t.head.i) for t in doc] == [("Otters", "NN", 1), ("swim", "NN", 1)]


def test_the_ud_projects_valid_files_are_written_back_unchanged(real_data):
    paths = sorted((real_data / "conllu-format-cases" / "valid").iterdir())
    assert paths
    for path in paths:
        assert written(read(path)) == path.read_bytes(), path


def test_the_ud_projects_invalid_files_are_refused_or_read_whole(real_data):
    paths = sorted(real_data.glob("conllu-format-cases/invalid-*/*"))
    assert paths
    for path in paths:
        messages = []
        with contextlib.suppress(FileError):
            found = written(read(path, report=messages.append))
            assert messages or found.split() == path.read_bytes().split(), path


def test_a_treebank_reads_as_the_conllu_library_reads_it(ewt):
    theirs = conllu.parse(ewt("dev").read_text("utf-8"))
    for sentence, other in zip(read(ewt("dev")), theirs, strict=True):
        words = other.filter(id=lambda number: isinstance(number, int))
        assert [row[FORM] for row in sentence.words] == [word["form"] for word in words]
        assert sentence.heads == [word["head"] for word in words]


PIECES = [b"", b"\t", b"\n", b"\n\n", b"_", b"0", b"1", b"9", b"-", b".", b"#", b" ", b"=", b"|"]
PIECES += [b"\xff", b"\0", "²".encode(), "٣".encode(), b"1-2", b"9" * 5000, b"root"]


@settings(max_examples=600)
@given(
    prefix=st.sampled_from(["c00", "c07", "c08", "c13", "c24"]),
    edits=st.lists(st.tuples(st.integers(0, 400), st.integers(0, 2), st.sampled_from(PIECES))),
)
def test_fuzzed_files_give_sentences_or_clear_errors(case, tmp_path, prefix, edits):
    data = bytearray(case(prefix).read_bytes())
    for position, n_removed, piece in edits[:4]:
        data[position % len(data) : position % len(data) + n_removed] = piece
    (tmp_path / "fuzzed.conllu").write_bytes(data)
    with contextlib.suppress(UserError):
        sentences = read(tmp_path / "fuzzed.conllu", skip=True)
        docs = gold_docs(Vocab(), sentences, 2)
        assert sum(map(len, docs)) == sum(len(sentence.words) for sentence in sentences)
        (tmp_path / "again.conllu").write_bytes(written(sentences))
        assert rows(read(tmp_path / "again.conllu")) == rows(sentences)
