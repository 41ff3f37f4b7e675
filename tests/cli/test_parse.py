import gzip
import re
import subprocess
import sys

import click
import conllu
import pytest
from support import toy
from support.commands import assert_valid_ud, error_of, python, succeeds

import spacy_fastdep
from spacy_fastdep.cli.app import app

TEXT = "Otters swim in the pond. Herons wait.\n\nFrogs jump."


def test_text_from_standard_input():
    sentences = conllu.parse(succeeds("parse", "-", stdin=TEXT).stdout)
    assert [s.metadata["text"] for s in sentences] == [
        "Otters swim in the pond.",
        "Herons wait.",
        "Frogs jump.",
    ]
    assert sentences[0].to_tree().token["form"] == "swim"


def test_conllu_changes_only_in_the_predicted_columns(edge_cases):
    prefixes = ("c07", "c08", "c09", "c10", "c11", "c12", "c14", "c21", "c24", "c25")
    given = "".join(next(edge_cases.glob(f"{p}_*")).read_text("utf-8") for p in prefixes)
    found = succeeds("parse", "-", "--threads", 2, stdin=given).stdout
    lines = [line for line in given.split("\n") if not re.match(r"\d+\.", line)]
    for before, after in zip(lines, found.split("\n"), strict=True):
        old, new = before.split("\t"), after.split("\t")
        if old[0].isdigit():
            assert new[6].isdigit() and "_" not in (new[4], new[7])
            old[4], old[6], old[7], old[8] = new[4], new[6], new[7], "_"
        assert old == new


ENHANCED = """\
# sent_id = 1.1
# text = Birds sing
0.1\tdo\t_\tAUX\t_\t_\t_\t_\t1:aux\t_
1\tBirds\t_\tNOUN\t_\t_\t0\troot\t0:root\t_
1.1\tcan\t_\tAUX\t_\t_\t_\t_\t1:aux\t_
1.2\tnot\t_\tPART\t_\t_\t_\t_\t1:advmod\t_
2\tsing\t_\tVERB\t_\t_\t1\tacl\t1:acl\tGloss=1.5
2.1\tfast\t_\tADV\t_\t_\t_\t_\t2:advmod\t_

"""


@pytest.mark.parametrize("has_more_components", [False, True])
def test_the_enhanced_graph_goes_with_the_old_tree(has_more_components, tmp_path):
    model = "en_ewt_fast"
    if has_more_components:
        nlp, model = spacy_fastdep.load(model), tmp_path / "model"
        nlp.add_pipe("sentencizer", first=True)
        nlp.to_disk(model)
    assert succeeds("parse", "-", "-m", model, stdin=ENHANCED * 2).stdout == 2 * (
        "# sent_id = 1.1\n# text = Birds sing\n"
        "1\tBirds\t_\tNOUN\tNNS\t_\t2\tnsubj\t_\t_\n"
        "2\tsing\t_\tVERB\tVBP\t_\t0\troot\t_\tGloss=1.5\n\n"
    )


@pytest.mark.parametrize("command", sorted(set(app.commands) - {"check", "info"}))
def test_an_option_with_one_value_is_not_given_twice(command):
    options = [one for one in app.commands[command].params if isinstance(one, click.Option)]
    single = [one.opts for one in options if not one.multiple and not one.is_flag]
    assert single
    for names in single:
        message = error_of(command, "a", f"{names[0]}=1", names[-1], "2")
        assert message == f"{names[0]} is given 2 times, and takes one value\n"


def test_output_passes_the_ud_validator(edge_cases, tmp_path):
    texts = [path.read_bytes() for path in sorted(edge_cases.glob("t0*.txt"))]
    texts.append("# not a comment\t_ a\u2028b \u00a0 c\x0bd “é” 😀".encode())
    (tmp_path / "text.txt").write_bytes(b"\n\n".join(texts))
    succeeds("parse", tmp_path / "text.txt", "-o", tmp_path / "text.conllu")
    assert_valid_ud(tmp_path / "text.conllu")


def test_a_parsed_treebank_passes_the_ud_validator(ewt, tmp_path):
    (tmp_path / "in.conllu").write_bytes(b"\n\n".join(ewt("dev").read_bytes().split(b"\n\n")[:600]))
    succeeds("parse", tmp_path / "in.conllu", "-o", tmp_path / "out.conllu")
    assert_valid_ud(tmp_path / "out.conllu")


@pytest.mark.parametrize("name", ["t02_only_whitespace.txt", "t04_empty.txt", "c23_empty.conllu"])
def test_nothing_in_gives_nothing_out(edge_cases, name):
    assert succeeds("parse", edge_cases / name).stdout == ""


def test_a_model_in_a_folder(toy_nlp, tmp_path):
    toy_nlp.to_disk(tmp_path / "model")
    gold = toy.write(tmp_path / "gold.conllu", seed=3)
    assert succeeds("parse", gold, "--model", tmp_path / "model").stdout == gold.read_text()


def test_an_output_is_replaced_only_when_asked(tmp_path):
    output = tmp_path / "out.conllu.gz"
    output.write_text("mine")
    assert "--overwrite" in error_of("parse", "-", "-o", output, stdin=TEXT)
    assert output.read_text() == "mine"
    succeeds("parse", "-", "-o", output, "--overwrite", stdin=TEXT)
    assert b"Herons" in gzip.decompress(output.read_bytes())


def test_a_failed_run_leaves_the_old_output_and_nothing_else(edge_cases, tmp_path):
    source, output = edge_cases / "c18_nine_columns.conllu", tmp_path / "out.conllu"
    output.write_text("mine")
    assert f"{source}, line 8: " in error_of("parse", source, "-o", output, "--overwrite")
    assert list(tmp_path.iterdir()) == [output] and output.read_text() == "mine"
    result = succeeds("parse", source, "--skip-bad")
    assert "Left out 1 damaged sentence." in result.stderr
    assert len(conllu.parse(result.stdout)) == 1


def test_clear_errors(tmp_path, monkeypatch):
    assert "missing.txt: No such file" in error_of("parse", tmp_path / "missing.txt")
    assert "unknown model 'nope'" in error_of("parse", "-", "--model", "nope")
    assert "cannot load the pipeline" in error_of("parse", "-", "--model", tmp_path)
    assert "line 2: character 4 is not UTF-8" in error_of("parse", "-", stdin=b"a\ncaf\xe9")
    monkeypatch.setenv("FASTDEP_ISA", "\x1b[2J")
    assert "FASTDEP_ISA=\\x1b[2J is unknown" in error_of("parse", "-")


def test_as_a_spacy_subcommand():
    found = python("-m", "spacy", "fastdep", "parse", "-", input=TEXT).stdout
    assert found == succeeds("parse", "-", stdin=TEXT).stdout


def test_a_closed_pipe_ends_quietly(tmp_path):
    (tmp_path / "long.txt").write_text(f"{TEXT}\n\n" * 2000)
    command = [sys.executable, "-m", "spacy_fastdep", "parse", tmp_path / "long.txt"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
