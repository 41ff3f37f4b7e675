import pytest
import spacy
from support import toy
from support.commands import error_of, figures, succeeds


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    """spaCy's own parser, with labels that are not ours and no tags."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("xx")
    nlp.tokenizer.add_special_case("pondfrog", [{"ORTH": "pond"}, {"ORTH": "frog"}])
    parser = nlp.add_pipe("parser", config={"min_action_freq": 1})
    sentences = toy.sentences(60)
    for row in (row for sentence in sentences for row in sentence.rows):
        row[7] = row[7].upper()
    data = toy.examples(nlp, sentences, per_doc=1)
    optimizer = nlp.initialize(lambda: data)
    for step in range(40):
        parser.update(data[step % 4 :: 4], sgd=optimizer)
    nlp.to_disk(folder := tmp_path_factory.mktemp("teacher"))
    return folder


@pytest.fixture
def texts(tmp_path):
    for seed in (1, 2):
        lines = (sentence.text() for sentence in toy.sentences(250, seed))
        (tmp_path / f"{seed}.txt").write_text("\n".join(lines))
    return [tmp_path / "1.txt", tmp_path / "2.txt"]


@pytest.fixture
def silver(tmp_path):
    return ["--silver", toy.write(tmp_path / "silver.conllu", 400, seed=3), "--lang", "xx"]


@pytest.mark.slow
def test_a_student_learns_a_foreign_teacher_s_labels(teacher, texts, tmp_path):
    output, config = tmp_path / "student", toy.small_config(tmp_path)
    result = succeeds(
        "distill", "--teacher", teacher, "--text", *texts, "--config", config, "-o", output
    )
    found = figures(result.stdout)
    assert found["LAS"] > 90 and found["student"] > 0 and found["teacher"] > 0
    nlp = spacy.load(output)
    assert nlp.lang == "xx" and nlp("the otter sees the frog .")[1].dep_ == "NSUBJ"
    assert len(nlp("pondfrog")) == 2
    assert str(tmp_path) not in (output / "config.cfg").read_text()
    held_out = succeeds("evaluate", tmp_path / "student.held-out.conllu", "--model", output)
    assert figures(held_out.stdout)["LAS"] == found["LAS"]

    kept = ["--silver", tmp_path / "student.silver.conllu", "--lang", "xx", "--config", config]
    again = succeeds("distill", *kept, "-o", tmp_path / "again")
    assert "teacher" not in figures(again.stdout)
    assert figures(again.stdout)["LAS"] > 90


@pytest.mark.slow
@pytest.mark.parametrize("config", ["fast", "accurate"])
def test_the_bundled_recipes_with_gold_and_dev(silver, config, tmp_path):
    gold, dev = toy.write(tmp_path / "gold.conllu"), toy.write(tmp_path / "dev.conllu", 20, seed=3)
    options = ["--gold", gold, "--dev", dev, "--config", config, "--max-steps", 25]
    result = succeeds("distill", *silver, *options, "-o", tmp_path / "student")
    assert "Left out 0 " not in result.stderr and "Step 25:" in result.stderr
    assert "obj" in spacy.load(tmp_path / "student").get_pipe("fast_dep").labels


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "give --teacher and --text"),
        (["--teacher", "en_ewt_fast"], "needs --text"),
        (["--teacher", "nobody", "--text", "a.txt"], "unknown model"),
        (["--teacher", "en_ewt_fast", "--text", "a.txt"], "cannot read a.txt"),
        (["--teacher", "en_ewt_fast", "--text", "a.txt", "--labelled", "b.gz"], "uncompressed"),
        (["--silver", "a.conllu"], "--lang is needed"),
        (["--silver", "a.conllu", "b.conllu"], "repeat --silver"),
        (["--silver", "a.conllu", "--int8"], "need --text"),
        (["--silver", "out.held-out.conllu"], "would replace"),
        (["--silver", "a.conllu", "--lang", "xx", "--config", "thesis_main"], "outside tags"),
    ],
)
def test_a_bad_request_is_refused_and_leaves_no_student(options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cause in error_of("distill", *options, "-o", "out")
    assert not list(tmp_path.iterdir())


def test_a_lower_limit_keeps_what_is_labelled_and_two_schemes_are_refused(teacher, texts, tmp_path):
    options = ["distill", "--teacher", teacher, "--text", *texts, "--max-steps", 1, "--overwrite"]
    options += ["-o", tmp_path / "out"]
    succeeds(*options)
    before = (tmp_path / "out.silver.conllu").read_bytes()
    assert "from an earlier run" in succeeds(*options, "--max-words", 9).stderr
    assert "lacks (DET" in error_of(*options, "--gold", toy.write(tmp_path / "gold.conllu"))
    assert (tmp_path / "out.silver.conllu").read_bytes() == before


def test_int8_needs_a_transformer(texts, tmp_path):
    options = ["--teacher", "en_ewt_fast", "--text", *texts, "--int8", "-o", tmp_path / "out"]
    assert "PyTorch" in error_of("distill", *options)


def test_damaged_silver_is_named_or_skipped(silver, tmp_path):
    silver[1].write_text("1\tlost columns\n\n" + silver[1].read_text())
    options = ["distill", *silver, "--max-steps", 1, "-o", tmp_path / "out"]
    assert "silver.conllu, line 1" in error_of(*options)
    assert "1 damaged sentence" in succeeds(*options, "--skip-bad").stderr
    assert "--overwrite" in error_of(*options, "--skip-bad")
