import re
from random import Random

import pytest
from support import toy
from support.commands import error_of, figures, python, succeeds

from spacy_fastdep.formats.conllu.sentence import DEPREL, FEATS, LEMMA, UPOS, XPOS

MEASURES = ["Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas"]
MEASURES += ["UAS", "LAS", "CLAS", "MLAS", "BLEX"]


def ud_scorer(gold, system):
    script = "import sys; from udtools.cli import main_eval; sys.exit(main_eval())"
    return f1_scores(python("-c", script, "--verbose", gold, system).stdout)


def f1_scores(table):
    rows = [line.split("|") for line in table.splitlines()]
    return {row[0].strip(): float(row[3]) for row in rows if len(row) > 3 and "." in row[3]}


def assert_agrees(ours, theirs, names):
    assert {name: ours[name] for name in names} == {name: theirs[name] for name in names}


def test_the_published_pair(real_data):
    folder = real_data / "conllu-format-cases" / "eval"
    gold, system = sorted(folder.glob("*.conllu"))
    ours = figures(succeeds("evaluate", gold, "--system", system).stdout)
    theirs = f1_scores((folder / "eval.txt").read_text())
    assert_agrees(ours, theirs, MEASURES)


@pytest.mark.slow
def test_agrees_with_the_ud_scorer_from_gold_words(ewt, tmp_path):
    rows = [line.split("\t") for line in ewt("dev").read_text("utf-8").split("\n")]
    bare = "\n".join("\t".join(row[:2] + ["_"] * 8 if len(row) == 10 else row) for row in rows)
    succeeds("parse", "-", "-o", tmp_path / "parsed.conllu", stdin=bare)
    ours = figures(succeeds("evaluate", ewt("dev")).stdout)
    assert_agrees(ours, ud_scorer(ewt("dev"), tmp_path / "parsed.conllu"), ["UPOS", "UAS", "LAS"])
    assert ours["words/s"] > 0


def assert_raw_agrees(gold, text, tmp_path, *options):
    succeeds("parse", "-", "-o", tmp_path / "parsed.conllu", *options, stdin=text)
    ours = figures(succeeds("evaluate", gold, "--raw", *options).stdout)
    assert list(ours) == [*MEASURES, "words/s"]
    assert_agrees(ours, ud_scorer(gold, tmp_path / "parsed.conllu"), MEASURES)
    return ours


def test_agrees_with_the_ud_scorer_from_raw_text(ewt, tmp_path):
    parts = re.findall("^# (?:text = (.*)|newpar|newdoc)", ewt("dev").read_text("utf-8"), re.M)
    text = "".join(f"{part} " if part else "\n\n" for part in parts)
    assert 50 < assert_raw_agrees(ewt("dev"), text, tmp_path)["LAS"] < 100


def test_raw_text_with_no_marks_has_ten_sentences_a_paragraph(tmp_path):
    sentences = toy.sentences(25)
    text = "".join(("\n\n" if n % 10 == 0 else "") + one.text() for n, one in enumerate(sentences))
    assert_raw_agrees(toy.write(tmp_path / "gold.conllu", 25), text, tmp_path)


@pytest.mark.slow
def test_every_measure_agrees_on_damaged_annotations(ewt, tmp_path):
    random = Random(0)
    rows = [line.split("\t") for line in ewt("dev").read_text("utf-8").split("\n")]
    words = [row for row in rows if row[0].isdigit()]
    for column in (LEMMA, UPOS, XPOS, FEATS, DEPREL):
        for row in random.sample(words, 2000):
            row[column] = random.choice(words)[column]
    (system := tmp_path / "system.conllu").write_text("\n".join(map("\t".join, rows)), "utf-8")
    ours = figures(succeeds("evaluate", ewt("dev"), "--system", system).stdout)
    assert_agrees(ours, ud_scorer(ewt("dev"), system), MEASURES)
    assert ours["MLAS"] < ours["BLEX"] < ours["CLAS"] < 100


def test_raw_text_aligns_different_words(edge_cases):
    found = figures(succeeds("evaluate", edge_cases / "c07_mwt.conllu", "--raw").stdout)
    # "al" is one token, and neither of its two words: 2 of 3 right, and 2 of 4 found.
    assert (found["Tokens"], found["Words"]) == (100, pytest.approx(57.14))


def test_the_table_by_label(edge_cases, tmp_path):
    gold = edge_cases / "c00_plain.conllu"
    (tmp_path / "system.conllu").write_text(gold.read_text().replace("nsubj", "obj:x", 1))
    output = succeeds("evaluate", gold, "--system", tmp_path / "system.conllu").stdout
    assert (figures(output)["UAS"], figures(output)["LAS"]) == (100, 75)
    assert ["nsubj", "2", "1", "100.00", "50.00", "66.67"] in map(str.split, output.splitlines())


def test_gold_tags_are_not_read(toy_nlp, tmp_path):
    toy_nlp.to_disk(tmp_path / "model")
    gold = toy.write(tmp_path / "gold.conllu")
    gold.write_text(gold.read_text().replace("\tDET\t", "\tX\t"))
    found = figures(succeeds("evaluate", gold, "--model", tmp_path / "model").stdout)
    assert found["LAS"] == 100 and found["UPOS"] < 80


def test_clear_errors(edge_cases):
    plain, other = edge_cases / "c00_plain.conllu", edge_cases / "c07_mwt.conllu"
    assert f"{other}, line 1: the text goes on" in error_of("evaluate", plain, "--system", other)
    assert "no trees" in error_of("evaluate", edge_cases / "c12_unparsed_heads.conllu")
    assert "takes no --model" in error_of("evaluate", plain, "--system", plain, "--raw")
