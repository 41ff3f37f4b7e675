import shutil

import conllu
import spacy
from spacy.tokens import DocBin
from support import toy
from support.commands import error_of, fastdep, succeeds


def converted(*arguments, **options):
    return conllu.parse(succeeds("convert", *arguments, "-o", "-", **options).stdout)


def test_to_docbin(tmp_path):
    succeeds("convert", toy.write(tmp_path / "a.conllu", 25), "-o", tmp_path / "a.spacy")
    docs = list(DocBin().from_disk(tmp_path / "a.spacy").get_docs(spacy.vocab.Vocab()))
    assert [len(list(doc.sents)) for doc in docs] == [10, 10, 5]
    found = [(token.text, token.tag_, token.dep_.lower()) for doc in docs for token in doc]
    assert found == [(row[1], row[4], row[7]) for s in toy.sentences(25) for row in s.rows]


def test_trees_in_each_scheme(edge_cases):
    for scheme, label in [("ud", "nsubj:pass"), ("clear", "nsubjpass")]:
        (sentence,) = converted(edge_cases / "p01_traces.mrg", "--scheme", scheme)
        assert sentence[1]["deprel"] == label


def test_what_is_left_out_is_counted(edge_cases):
    source = edge_cases / "p02_ontonotes.parse"
    assert "left out 1 tree" in succeeds("convert", source, "-o", "-").stderr
    assert len(converted(source, "--keep-edited")[0]) > len(converted(source)[0]) == 8


def test_the_content_tells_the_format(edge_cases):
    for name in ("p01_traces.mrg", "c07_mwt.conllu"):
        (piped,) = converted("-", stdin=(edge_cases / name).read_bytes())
        assert list(piped) == list(converted(edge_cases / name)[0])


def test_a_folder_gives_one_kind_of_file(edge_cases, tmp_path):
    (tmp_path / "b").mkdir()
    for name in ("a.mrg", "b/a.MRG", ".hidden.mrg"):
        shutil.copy(edge_cases / "p01_traces.mrg", tmp_path / name)
    toy.write(tmp_path / "other.conllu")
    result = succeeds("convert", tmp_path, "-o", "-")
    assert len({s.metadata["sent_id"] for s in conllu.parse(result.stdout)}) == 2
    assert "not its .conllu files (other.conllu)" in result.stderr


def test_convert_errors(edge_cases, tmp_path):
    unbalanced, output = edge_cases / "p03_unbalanced.mrg", tmp_path / "out.conllu"
    assert f"{unbalanced}, line 1: " in error_of("convert", unbalanced, "-o", output)
    assert "choose ud or clear" in error_of("convert", unbalanced, "-o", output, "--scheme", "x")
    assert "no treebank files" in error_of("convert", tmp_path, "-o", output)
    assert ".conllu or .spacy" in error_of("convert", unbalanced, "-o", tmp_path / "out.txt")
    assert not list(tmp_path.iterdir())


def test_check_describes_files_and_their_overlap(edge_cases, tmp_path):
    plain, crossing = (edge_cases / "c00_plain.conllu", edge_cases / "c17_nonprojective.conllu")
    (tmp_path / "dev.conllu").write_bytes(plain.read_bytes() + crossing.read_bytes())
    report = " ".join(succeeds("check", plain, tmp_path / "dev.conllu").stdout.split())
    assert "sentences 3 words 10 " in report
    assert "non-projective sentences 1 (33.3%)" in report
    assert "under 10 times nsubj (2)" in report
    assert f"2 (66.7%) sentences are also in {plain}" in report
    assert f"labels that {plain} lacks: " in report


def test_check_lists_every_fault(edge_cases, tmp_path):
    paths = [
        edge_cases / "c15_cycle.conllu",
        tmp_path / "no",
        edge_cases / "c18_nine_columns.conllu",
    ]
    result = fastdep("check", *paths)
    assert result.exit_code == 1
    assert f"{paths[0]}, line 8: " in result.stdout and f"{paths[2]}, line 8: " in result.stdout
    assert "found 2 damaged sentences and 1 unreadable file" in result.stderr


def test_options_for_trees_need_trees(edge_cases, tmp_path):
    source, output = edge_cases / "c00_plain.conllu", tmp_path / "out.conllu"
    for option in (["--scheme", "clear"], ["--keep-edited"]):
        assert f"{option[0]} is for bracketed" in error_of("convert", source, "-o", output, *option)
    assert not output.exists()
